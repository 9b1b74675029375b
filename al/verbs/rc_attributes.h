// Our requests and connections in the terms of libibverbs.
#pragma once

#include "madrigal/al/provider/verbs_masks.h"
#include "madrigal/al/verbs.h"

namespace madrigal::internal {

absl::Status CheckConnection(const RcConnectOptions& connection);
// For both kReadyToReceiveMask and kReadyToSendMask, but for the state.
ibv_qp_attr AttributesOf(const RcConnectOptions& connection, PortNumber port, Mtu port_mtu);

absl::Status CheckRequest(const WorkRequest& request);
// All but the ID and the pieces.
ibv_send_wr SendRequestOf(const WorkRequest& request);

}  // namespace madrigal::internal
