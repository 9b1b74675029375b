// What 'madrigal ctl' shows of a daemon.
#pragma once

#include "madrigal/ca/remote/daemon_control.h"
#include "madrigal/tools/program/invocation.h"

namespace madrigal::cli {

absl::Status ShowStatus(const Invocation& invocation, remote::DaemonControl& daemon);
absl::Status ShowClients(const Invocation& invocation, remote::DaemonControl& daemon);
absl::Status ShowAddress(const std::string& node, PortNumber port, const Invocation& invocation,
                         remote::DaemonControl& daemon);
absl::Status ShowTree(const Invocation& invocation, remote::DaemonControl& daemon);

}  // namespace madrigal::cli
