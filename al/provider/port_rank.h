#pragma once

#include "madrigal/al/ca_attributes.h"

namespace madrigal::internal {

inline constexpr int kBestRank = 7;

// How good a default a port makes. Higher is better.
inline int RankOf(const PortAttributes& port) {
  const int state = port.state == PortState::kActive                  ? 3
                    : port.physical_state == PhysicalState::kLinkUp   ? 2
                    : port.physical_state != PhysicalState::kDisabled ? 1
                                                                      : 0;
  return port.link_layer == LinkLayer::kInfiniBand ? 4 + state : state;
}

}  // namespace madrigal::internal
