// Carries packets hop by hop, by a directed route and through the switches' forwarding tables.
#pragma once

#include "madrigal/ca/sim/network/cable_conditions.h"
#include "madrigal/ca/sim/network/datagram.h"

namespace madrigal::internal {

// What the links need to know of packets that travel together.
struct Cargo {
  static Cargo Of(const Datagram& datagram, Dice& dice);

  Dice& dice;  // For flaky cables, which take or lose the whole cargo.
  Lid destination_lid{};
  uint16_t p_key = kDefaultPKey;
  bool is_smp = false;
  bool can_wait = false;  // A stalled link does not discard it, since its sender will keep it.
  uint32_t packets = 1;
  uint32_t words = 0;
  uint32_t payload_max = kMadSize;  // Of one packet.
};

struct ForwardingResult {
  // The drops that a port counts in its PortInfo or reports with a trap.
  enum class Fault : uint8_t { kNone, kCorrupted, kBadPKeyInbound, kBadPKeyOutbound };

  PortRef at;  // The port that it last came in by, or the one that it started from.
  int hops = 0;
  std::string_view dropped_because;  // Empty if it arrived.
  Fault fault = Fault::kNone;
  bool is_held_up = false;  // By a stalled link.
  PortRef faulted_at{};
};

// `from` is an adapter's port or port 0 of a switch. A directed SMP has had the send rule applied.
ForwardingResult Carry(SimSubnet& subnet, CableConditions& cables, PortRef from, Datagram& datagram,
                       Dice& dice);
ForwardingResult CarryToLid(SimSubnet& subnet, CableConditions& cables, PortRef from,
                            const Cargo& cargo);

// For a multicast LID: one result for each end port that the multicast tables lead to, one for
// the sender's own, where adapters loop it back, and one for each copy that meets a fault.
std::vector<ForwardingResult> CarryToGroup(SimSubnet& subnet, CableConditions& cables, PortRef from,
                                           const Cargo& cargo);

}  // namespace madrigal::internal
