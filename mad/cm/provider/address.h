// One end of a connection, as the RDMA CM names it.
#pragma once

#include "madrigal/al/types.h"

namespace madrigal::internal {

// IBA annex A11. A service ID is a port space and a port.
enum class PortSpace : uint16_t { kIpoib = 0x0002, kTcp = 0x0106, kUdp = 0x0111, kIb = 0x013F };

constexpr uint64_t ServiceIdOf(PortSpace space, uint16_t port) {
  return uint64_t{Raw(space)} << 16 | port;
}

struct CmAddress {
  enum class Family : uint8_t { kNone = 0, kIpv4 = 1, kIpv6 = 2, kGid = 3 };

  static constexpr Gid Ipv4Host(uint32_t address) { return {0, Guid{address}}; }

  bool is_ip() const { return family == Family::kIpv4 || family == Family::kIpv6; }
  PortSpace space() const { return static_cast<PortSpace>(service >> 16); }
  uint16_t port() const { return static_cast<uint16_t>(service); }

  // Also one that is written as IPv6, as in ::ffff:10.0.0.1.
  std::optional<uint32_t> ipv4() const {
    const bool is_mapped = host.prefix == 0 && Raw(host.guid) >> 32 == 0xFFFF;
    if (family != Family::kIpv4 && (family != Family::kIpv6 || !is_mapped)) return std::nullopt;
    return static_cast<uint32_t>(host.guid);
  }

  // Whether it stands for this host as a whole. Linux takes all of 127/8 for that, but the hosts of
  // an embedded fabric have their own addresses there.
  bool is_wildcard() const {
    if (const std::optional<uint32_t> address = ipv4())
      return *address == 0 || *address >> 16 == 0x7F00;
    return host.prefix == 0 && Raw(host.guid) <= 1;
  }

  bool is_multicast() const { return ipv4() ? *ipv4() >> 28 == 0xE : host.prefix >> 56 == 0xFF; }

  bool operator==(const CmAddress&) const = default;

  Family family = Family::kNone;
  Gid host{};  // As in CmIpHeader.
  uint64_t service = 0;
  uint32_t scope = 0;  // The interface of a link-local IPv6 address.
};

}  // namespace madrigal::internal
