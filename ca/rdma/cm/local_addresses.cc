#include "madrigal/ca/rdma/cm/local_addresses.h"

#include <ifaddrs.h>

#include "madrigal/mad/cm/provider/socket_address.h"

namespace madrigal::internal {
namespace {

bool IsLinkLocal(const CmAddress& address) { return address.host.prefix >> 54 == 0xFE80 >> 6; }

bool CanReach(const CmAddress& source, const CmAddress& destination) {
  return source.family == destination.family && IsLinkLocal(source) == IsLinkLocal(destination) &&
         (destination.scope == 0 || destination.scope == source.scope);
}

bool ShareSubnet(const Gid& one, const Gid& other, const Gid& mask) {
  return ((one.prefix ^ other.prefix) & mask.prefix) == 0 &&
         ((Raw(one.guid) ^ Raw(other.guid)) & Raw(mask.guid)) == 0;
}

}  // namespace

std::vector<CmAddress> LocalAddresses(const std::optional<CmAddress>& destination) {
  std::vector<CmAddress> addresses;
  ifaddrs* list = nullptr;
  if (getifaddrs(&list) != 0) return addresses;
  for (const ifaddrs* each = list; each != nullptr; each = each->ifa_next) {
    if (each->ifa_addr == nullptr || each->ifa_netmask == nullptr) continue;
    const CmAddress address = CmAddressOf(*each->ifa_addr, PortSpace::kTcp);
    if (!address.is_ip() || address.is_wildcard()) continue;
    if (destination && !CanReach(address, *destination)) continue;
    const Gid mask = CmAddressOf(*each->ifa_netmask, PortSpace::kTcp).host;
    const bool is_near = destination && ShareSubnet(address.host, destination->host, mask);
    addresses.insert(is_near ? addresses.begin() : addresses.end(), address);
  }
  freeifaddrs(list);
  return addresses;
}

CmAddress IpAddressOfGid(const CmAddress& address) {
  const CmAddress ipv6{CmAddress::Family::kIpv6, address.host, address.service};
  const std::optional<uint32_t> ipv4 = ipv6.ipv4();
  return ipv4 ? CmAddress{CmAddress::Family::kIpv4, CmAddress::Ipv4Host(*ipv4), address.service}
              : ipv6;
}

}  // namespace madrigal::internal
