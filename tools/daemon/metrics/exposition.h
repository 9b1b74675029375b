// The series of a snapshot.
#pragma once

#include "madrigal/smi/subnet/monitor/monitor_snapshot.h"
#include "madrigal/tools/daemon/metrics/page.h"
#include "madrigal/tools/daemon/metrics/selection.h"

namespace madrigal::daemon {

struct DaemonFigures {
  uint64_t clients = 0;
  uint64_t sent_for_clients = 0;
  uint64_t timeouts_for_clients = 0;
  uint64_t traps = 0;
};

// The page shares the snapshot's lists, and copies none of them.
Page PageOf(const internal::MonitorSnapshot& snapshot, const DaemonFigures& daemon,
            const MetricsSelection& selection, Instant now);

}  // namespace madrigal::daemon
