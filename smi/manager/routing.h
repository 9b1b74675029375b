#pragma once

#include "madrigal/smi/subnet/subnet.h"

namespace madrigal::internal {

// Writes the linear forwarding table of each switch among `end_ports`, which have their LIDs.
// Routes are shortest paths, and successive LIDs take turns among equally short ones.
void RouteShortestPaths(Subnet& subnet, const std::vector<PortRef>& end_ports);

}  // namespace madrigal::internal
