// IBA 4.1.1: the parts of a multicast GID.
#pragma once

#include "madrigal/al/types.h"

namespace madrigal::internal {

inline constexpr uint8_t kLinkLocalScope = 2;

constexpr bool IsMgid(const Gid& gid) { return gid.prefix >> 56 == 0xFF; }
constexpr uint8_t ScopeOf(const Gid& mgid) { return mgid.prefix >> 48 & 0xF; }
constexpr uint16_t SignatureOf(const Gid& mgid) { return mgid.prefix >> 32 & 0xFFFF; }

// RFC 4391: a group of IPv4 or IPv6 over InfiniBand.
constexpr bool IsIpGroup(const Gid& mgid) {
  return SignatureOf(mgid) == 0x401B || SignatureOf(mgid) == 0x601B;
}

}  // namespace madrigal::internal
