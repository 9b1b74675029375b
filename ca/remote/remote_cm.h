// The connection manager of the client's host, which the daemon runs.
#pragma once

#include "madrigal/ca/remote/daemon_link.h"
#include "madrigal/mad/cm/provider/cm.h"

namespace madrigal::remote {

// It waits for the daemon. The IDs end with the connection to it, which is told as one
// kDeviceRemoval with ID 0.
absl::StatusOr<std::unique_ptr<internal::Cm>> OpenRemoteCm(const DaemonLink::Resource& ca,
                                                           internal::CmListener& listener);

}  // namespace madrigal::remote
