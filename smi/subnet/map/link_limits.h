// What a discovered link could run at.
#pragma once

#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal::internal {

enum class Ability : uint8_t { kSupported, kEnabled };

// The widest width and the fastest speed that both ends of the cable in `ref` have. Nothing if
// either did not tell, or they have none in common.
std::optional<LinkRate> BestCommonRate(const SubnetMap& map, PortRef ref, Ability ability);

// FDR10 is above QDR, though both are nominally 10 Gb/s a lane.
inline bool IsSlower(LinkRate one, LinkRate other) {
  return std::pair(Gbps(one), one.speed) < std::pair(Gbps(other), other.speed);
}

}  // namespace madrigal::internal
