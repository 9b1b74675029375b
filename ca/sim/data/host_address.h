#pragma once

#include "madrigal/ca/sim/model/sim_subnet.h"

namespace madrigal::internal {

// The IPv4 address that stands for a host's port. LIDs change, so it follows the port's place in
// the topology, from 127.77.0.1 up. Linux takes all of 127/8 as its own, with no setting up.
// Unless `number` is 0, it chooses another port of that host.
absl::StatusOr<std::string> HostAddressOf(const SimSubnet& subnet, PortRef port, PortNumber number);

}  // namespace madrigal::internal
