// The IP addresses of this machine's interfaces.
#pragma once

#include <vector>

#include "madrigal/mad/cm/provider/address.h"

namespace madrigal::internal {

// Wildcards are left out. With a `destination`, there are only those that could be the source for
// it, and those of its own subnet come first.
std::vector<CmAddress> LocalAddresses(const std::optional<CmAddress>& destination = {});

// On RoCE, a GID is an IP address.
CmAddress IpAddressOfGid(const CmAddress& address);

}  // namespace madrigal::internal
