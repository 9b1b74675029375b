// A queue pair on a node of the embedded fabric.
#pragma once

#include "madrigal/ca/sim/node/nodes.h"

namespace madrigal::internal {

// `qp` is kSmiQp, kGsiQp, or nothing for a new datagram QP with these keys.
std::unique_ptr<DatagramChannel> OpenSimChannel(Nodes& nodes, PortRef attachment,
                                                std::optional<uint32_t> qp,
                                                uint32_t q_key = kGsiQKey,
                                                uint16_t p_key = kDefaultPKey);

}  // namespace madrigal::internal
