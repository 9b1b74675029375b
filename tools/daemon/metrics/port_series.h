#pragma once

#include "madrigal/smi/subnet/monitor/monitor_snapshot.h"
#include "madrigal/tools/daemon/metrics/page.h"
#include "madrigal/tools/daemon/metrics/selection.h"

namespace madrigal::daemon {

// The series of ports and of cables.
void AddPortSeries(Page& page, const internal::MonitorSnapshot& snapshot,
                   const MetricsSelection& selection);

}  // namespace madrigal::daemon
