#pragma once

#include "madrigal/ca/sim/model/sim_subnet.h"

namespace madrigal::internal {

// Writes the linear forwarding table of each switch among `end_ports`, which have their LIDs.
// Routes are shortest paths, and successive LIDs take turns among equally short ones.
void RouteShortestPaths(SimSubnet& subnet, const std::vector<PortRef>& end_ports);

}  // namespace madrigal::internal
