#pragma once

#include "madrigal/al/internal/tree.h"

namespace madrigal::internal {

// Reads each port's PortInfo by SMP, for a provider whose own attributes go stale. A port that does
// not answer keeps what it had.
std::unique_ptr<SnapshotSource> MakeSmpSnapshotSource(CaObject& ca);

// What every AL gets from this layer.
AlServices SmiServices();

}  // namespace madrigal::internal
