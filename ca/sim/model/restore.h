// Puts a subnet in the state that a snapshot or a dump holds.
#pragma once

#include "madrigal/ca/sim/model/sim_subnet.h"
#include "madrigal/smi/subnet/map/snapshot.h"

namespace madrigal::internal {

// Adds a node to the topology for each neighbour that was silent or had another node's GUID, so
// that the twin shows the same gap. Returns how many.
NodeIndex AddStandIns(Snapshot& saved);

// `subnet` has taken the snapshot's topology. What the snapshot lacks stays as after power-on.
void RestoreNodes(const Snapshot& saved, SimSubnet& subnet);

// Moves the snapshot's forwarding tables over those that the switches have, but for the blocks that
// could not be read.
void RestoreRoutes(Snapshot& saved, SimSubnet& subnet);
bool HasEveryRoute(const Snapshot& saved, const SimSubnet& subnet);

}  // namespace madrigal::internal
