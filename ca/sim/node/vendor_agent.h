// The part of Mellanox's vendor class that tells the firmware's version. No I/O.
#pragma once

#include "madrigal/smi/agent/node_state.h"

namespace madrigal::internal {

// Turns the request into its response, and returns whether it was one that the agent answers.
bool HandleVendorMad(const NodeState& node, ByteSpan mad);

// "28.40.1000". A node that is from no snapshot has version 0.
std::string FirmwareVersionOf(const NodeState& node);

}  // namespace madrigal::internal
