// A snapshot in Prometheus's text format.
#pragma once

#include "madrigal/smi/subnet/monitor/monitor.h"

namespace madrigal::daemon {

struct DaemonFigures {
  uint64_t clients = 0;
  uint64_t sent_for_clients = 0;

  uint64_t timeouts_for_clients = 0;
  uint64_t traps = 0;
};

std::string WriteExposition(const internal::MonitorSnapshot& snapshot, const DaemonFigures& daemon,
                            Instant now);

}  // namespace madrigal::daemon
