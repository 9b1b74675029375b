#pragma once

#include "madrigal/smi/subnet/monitor/monitor_snapshot.h"
#include "madrigal/tools/daemon/metrics/page.h"
#include "madrigal/tools/daemon/metrics/selection.h"

namespace madrigal::daemon {

using LatestSnapshot = std::function<std::shared_ptr<const internal::MonitorSnapshot>()>;

// The series of ports and of cables. A slow client must not keep an old list of ports in memory, so
// when the monitor has replaced the list, the page goes on from the same port in the new one.
void AddPortSeries(Page& page, const LatestSnapshot& latest, const MetricsSelection& selection);

}  // namespace madrigal::daemon
