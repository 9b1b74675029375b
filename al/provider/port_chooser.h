// Chooses a port when the caller leaves the adapter or the port's number open. The libibumad
// replacement uses this file, so all of it is inline and needs no Abseil at link time.
#pragma once

#include <algorithm>
#include <span>

#include "madrigal/al/ca_attributes.h"

namespace madrigal::internal {

// Whether the port's own device lacks QP0, as a virtual function does.
inline bool IsSmDisabled(const PortAttributes& port) {
  constexpr uint32_t kIsSmDisabled = 1U << 10;  // Of PortInfo's CapabilityMask.
  return (port.capability_mask & kIsSmDisabled) != 0;
}

// Whether the port can send SMPs, by its own device or by a twin with the same port GUID.
inline bool HasQp0(const PortAttributes& port, std::span<const CaAttributes> adapters) {
  const auto is_twin = [&](const PortAttributes& other) {
    return other.guid == port.guid && port.guid != Guid{0} && !IsSmDisabled(other);
  };
  return !IsSmDisabled(port) || std::ranges::any_of(adapters, [&](const CaAttributes& adapter) {
    return std::ranges::any_of(adapter.ports, is_twin);
  });
}

struct PortCriteria {
  int number = 0;  // As in libibumad, 0 means any port. A negative number matches no port.
  bool allows_ethernet = true;
  // Whether port 0, which is all that a switch has, stands for any positive number.
  bool switch_matches_any_number = false;
  // If these are given, a port needs QP0, and these are the adapters that may hold its twin.
  std::span<const CaAttributes> needs_qp0_among{};

  bool MatchesNumber(const PortAttributes& port) const {
    return number == 0 || port.number == number ||
           (switch_matches_any_number && port.number == 0 && number > 0);
  }
  bool MatchesLinkLayer(const PortAttributes& port) const {
    return allows_ethernet || port.link_layer == LinkLayer::kInfiniBand;
  }
};

// InfiniBand goes before Ethernet. Within each, an Active port goes first, then a port with a link,
// then a port that is not disabled. Among equals the first port wins.
class PortChooser {
 public:
  explicit PortChooser(PortCriteria criteria) : criteria_(criteria) {}

  // Returns the adapter's best port if that beats the ports of all earlier adapters, or else null.
  const PortAttributes* Consider(const CaAttributes& adapter) {
    const PortAttributes* best = nullptr;
    for (const PortAttributes& port : adapter.ports) {
      if (!criteria_.MatchesNumber(port) || !criteria_.MatchesLinkLayer(port)) continue;
      if (!criteria_.needs_qp0_among.empty() && !HasQp0(port, criteria_.needs_qp0_among)) continue;
      if (RankOf(port) <= best_rank_) continue;
      best_rank_ = RankOf(port);
      best = &port;
    }
    return best;
  }

  // Whether no further adapter could change the choice.
  bool is_final() const { return best_rank_ == kInfiniBandRank + kActiveRank; }

 private:
  static constexpr int kActiveRank = 3;
  static constexpr int kInfiniBandRank = 4;

  static int RankOf(const PortAttributes& port) {
    const int state = port.state == PortState::kActive                  ? kActiveRank
                      : port.physical_state == PhysicalState::kLinkUp   ? 2
                      : port.physical_state != PhysicalState::kDisabled ? 1
                                                                        : 0;
    return port.link_layer == LinkLayer::kInfiniBand ? kInfiniBandRank + state : state;
  }

  PortCriteria criteria_;
  int best_rank_ = -1;
};

}  // namespace madrigal::internal
