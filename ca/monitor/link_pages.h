#pragma once

#include "madrigal/ca/protocol/monitoring.h"
#include "madrigal/smi/subnet/monitor/monitor_snapshot.h"

namespace madrigal::internal {

// All but what only the monitor's owner knows: its port, and the wall times.
remote::MonitorState StateOf(const MonitorSnapshot& snapshot);

// Fails if the query's hosts were not found.
absl::StatusOr<remote::QueryLinks::Answer> PageOfLinks(const MonitorSnapshot& snapshot,
                                                       const remote::QueryLinks& query);

}  // namespace madrigal::internal
