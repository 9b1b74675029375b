// Gets all of a monitor's links, a page at a time.
#pragma once

#include <functional>

#include <absl/status/statusor.h>

#include "madrigal/ca/protocol/monitoring.h"

namespace madrigal::cli {

using Readings = remote::QueryLinks::Answer;
using AskForLinks = std::function<absl::StatusOr<Readings>(const remote::QueryLinks& query)>;

// "nothing has been read for 40 s", if the next poll is long overdue.
std::optional<std::string> Staleness(const remote::MonitorState& monitor, int64_t wall_time);

// What the links cannot show: nodes that do not answer, and paths that do not arrive.
std::vector<std::string> CaveatsOf(const Readings& readings);

absl::StatusOr<Readings> FetchReadings(const AskForLinks& ask, const std::string& hosts);

}  // namespace madrigal::cli
