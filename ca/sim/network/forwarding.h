// Carries a datagram hop by hop, by its directed route and through the switches' forwarding tables.
#pragma once

#include "madrigal/ca/sim/model/sim_subnet.h"
#include "madrigal/ca/sim/network/datagram.h"

namespace madrigal::internal {

struct ForwardingResult {
  PortRef at;  // The port that it last came in by, or the one that it started from.
  int hops = 0;
  std::string_view dropped_because;  // Empty if it arrived.
};

// `from` is an adapter's port or port 0 of a switch. A directed SMP has had the send rule applied.
ForwardingResult Carry(SimSubnet& subnet, PortRef from, Datagram& datagram);

// For a multicast LID: one result for each end port that the multicast tables lead to, and one for
// the sender's own, where adapters loop it back.
std::vector<ForwardingResult> CarryToGroup(SimSubnet& subnet, PortRef from,
                                           const Datagram& datagram);

}  // namespace madrigal::internal
