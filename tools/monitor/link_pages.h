#pragma once

#include "madrigal/ca/protocol/monitoring.h"
#include "madrigal/smi/subnet/monitor/monitor_snapshot.h"

namespace madrigal::cli {

// All but what only the monitor's owner knows: its port, and the wall times.
remote::MonitorState StateOf(const internal::MonitorSnapshot& snapshot);

// Fails if the query's hosts were not found.
absl::StatusOr<remote::QueryLinks::Answer> PageOfLinks(const internal::MonitorSnapshot& snapshot,
                                                       const remote::QueryLinks& query);

}  // namespace madrigal::cli
