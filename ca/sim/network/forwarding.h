// Carries a datagram hop by hop, by its directed route and through the switches' forwarding tables.
#pragma once

#include "madrigal/ca/sim/network/cable_conditions.h"
#include "madrigal/ca/sim/network/datagram.h"

namespace madrigal::internal {

struct ForwardingResult {
  // The drops that a port counts in its PortInfo or reports with a trap.
  enum class Fault : uint8_t { kNone, kCorrupted, kBadPKeyInbound, kBadPKeyOutbound };

  PortRef at;  // The port that it last came in by, or the one that it started from.
  int hops = 0;
  std::string_view dropped_because;  // Empty if it arrived.
  Fault fault = Fault::kNone;
  PortRef faulted_at{};
};

// `from` is an adapter's port or port 0 of a switch. A directed SMP has had the send rule applied.
ForwardingResult Carry(SimSubnet& subnet, CableConditions& cables, PortRef from,
                       Datagram& datagram);

// For a multicast LID: one result for each end port that the multicast tables lead to, one for
// the sender's own, where adapters loop it back, and one for each copy that meets a fault.
std::vector<ForwardingResult> CarryToGroup(SimSubnet& subnet, CableConditions& cables, PortRef from,
                                           const Datagram& datagram);

}  // namespace madrigal::internal
