// What must be said beside a monitor's readings.
#pragma once

#include "madrigal/ca/subnet_monitor.h"

namespace madrigal::cli {

// "nothing has been read for 40 s", if the next poll is long overdue.
std::optional<std::string> Staleness(const MonitorState& monitor, WallTime wall_time);

// What the links cannot show: nodes that do not answer, and paths that do not arrive.
std::vector<std::string> CaveatsOf(const LinkReport& readings);

}  // namespace madrigal::cli
