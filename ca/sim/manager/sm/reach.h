#pragma once

#include "madrigal/ca/sim/model/sim_subnet.h"

namespace madrigal::internal {

// The end ports (adapters' ports, and port 0 of switches) that a manager at `start` can reach by
// directed route, nearest first.
std::vector<PortRef> ReachableEndPorts(const SimSubnet& subnet, PortRef start);

}  // namespace madrigal::internal
