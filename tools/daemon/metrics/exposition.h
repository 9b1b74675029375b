// The series of a snapshot.
#pragma once

#include "madrigal/tools/daemon/metrics/port_series.h"

namespace madrigal::daemon {

struct DaemonFigures {
  uint64_t clients = 0;
  uint64_t sent_for_clients = 0;
  uint64_t timeouts_for_clients = 0;
  uint64_t traps = 0;
};

Page PageOf(const LatestSnapshot& latest, const DaemonFigures& daemon,
            const MetricsSelection& selection, Instant now);

}  // namespace madrigal::daemon
