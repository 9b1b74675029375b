#pragma once

#include "madrigal/ca/encoding/fabric_change.h"
#include "madrigal/ca/sim/node/nodes.h"

namespace madrigal::internal {

// Adds to a counter of the port or sets it. The counter goes by its name or its label.
absl::Status ChangeCounter(Nodes& nodes, PortRef port, const FabricChange& change);

}  // namespace madrigal::internal
