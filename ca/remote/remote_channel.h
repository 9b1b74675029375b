// A queue pair whose other half is an agent in the daemon.
#pragma once

#include "madrigal/ca/remote/daemon_link.h"

namespace madrigal::remote {

// `request` needs no id.
absl::StatusOr<std::unique_ptr<internal::DatagramChannel>> OpenRemoteChannel(
    DaemonLink& link, const OpenAgent& request);

}  // namespace madrigal::remote
