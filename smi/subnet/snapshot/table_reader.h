#pragma once

#include "madrigal/smi/subnet/map/snapshot.h"
#include "madrigal/smi/subnet/sweep/query_service.h"

namespace madrigal::internal {

// Adds all that SMPs can tell beyond the discovered map: each node's tables, and the managers.
// The snapshot's groups say how far the multicast tables reach where a switch does not.
absl::Status ReadTables(SmpQueryService& smp, Snapshot& snapshot);

}  // namespace madrigal::internal
