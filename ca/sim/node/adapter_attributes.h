// What a node's adapter tells its own host.
#pragma once

#include "madrigal/al/ca_attributes.h"
#include "madrigal/ca/sim/model/sim_subnet.h"

namespace madrigal::internal {

inline constexpr std::string_view kSimDeviceName = "sim0";

absl::Status CheckLocalPort(const NodeState& node, PortNumber number);
CaAttributes AdapterAttributesOf(const SimSubnet& subnet, NodeIndex index);

}  // namespace madrigal::internal
