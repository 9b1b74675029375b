// The adapters that a daemon serves.
#pragma once

#include "madrigal/ca/remote/daemon_link.h"

namespace madrigal::remote {

std::unique_ptr<internal::Provider> MakeRemoteProvider(std::unique_ptr<DaemonLink> link);

}  // namespace madrigal::remote
