#include "madrigal/ca/sim/network/forwarding.h"

#include <set>

#include "madrigal/ca/sim/model/sim_routes.h"
#include "madrigal/mad/wire/internal/rules.h"
#include "madrigal/smi/directed/hop_rules.h"

namespace madrigal::internal {
namespace {

using Action = Hop::Action;

// Counts the packet at both ends and returns the far one, or counts a discard and returns nothing.
PortRef CrossLink(SimSubnet& subnet, PortRef from, const Datagram& datagram) {
  const PortRef to = subnet.LinkedPeerOf(from);
  const bool passes =
      to && (datagram.is_smp() || (subnet.port(from).state() == PortState::kActive &&
                                   subnet.port(to).state() >= PortState::kArmed));
  if (!passes) {
    if (from.port < subnet.node(from.node).ports.size())
      subnet.port(from).Counters().Add(PortCountersExtended::kTransmitDiscards, 1);
    return {};
  }
  // LRH, BTH, DETH, the MAD and the ICRC, and perhaps a GRH.
  const uint64_t words = (8 + 12 + 8 + kMadSize + 4 + (datagram.global ? 40 : 0)) / 4;
  subnet.port(from).Counters().CountPacket(/*transmitted=*/true, words,
                                           IsMulticast(datagram.destination_lid));
  subnet.port(to).Counters().CountPacket(/*transmitted=*/false, words,
                                         IsMulticast(datagram.destination_lid));
  return to;
}

class Carrier {
 public:
  Carrier(SimSubnet& subnet, Datagram& datagram, ForwardingResult& forwarding)
      : subnet_(subnet), datagram_(datagram), smp_(datagram.mad.bytes), forwarding_(forwarding) {}

  void Run() {
    if (!datagram_.is_smp() || !IsDirected(smp_)) {
      FollowLid();
    } else if (datagram_.destination_lid == kPermissiveLid) {
      FollowPath(FirstHop());
    } else if (FollowLid()) {
      FollowPath(HopAfterLidPart());
    }
  }

 private:
  const NodeState& node() const { return subnet_.node(forwarding_.at.node); }
  HopNode hop_node() const { return {node().is_switch(), forwarding_.at.port}; }

  void Drop(std::string_view reason) { forwarding_.dropped_because = reason; }

  // Returns the port at the link's other end, or drops the datagram and returns no port.
  PortRef Cross(PortRef out) {
    const PortRef to = CrossLink(subnet_, out, datagram_);
    if (!to)
      Drop(subnet_.LinkedPeerOf(out) ? "the link is not Active" : "the output port has no link");
    return to;
  }

  // Returns whether the datagram has reached the port that owns its destination LID.
  bool FollowLid() {
    WalkPosition position{forwarding_.at, forwarding_.hops};
    const WalkEnd end = WalkTables(SimRoutes{subnet_, datagram_.destination_lid}, position,
                                   [this](PortRef out) { return Cross(out); });
    forwarding_.at = position.at;
    forwarding_.hops = position.hops;
    if (end == WalkEnd::kWrongAdapter) Drop("it reached an adapter with another LID");
    if (end == WalkEnd::kTooManyHops) Drop("the forwarding tables form a loop");
    if (end == WalkEnd::kNoRoute) {
      subnet_.port(position.at).Counters().Add(PortCountersExtended::kReceiveSwitchRelayErrors, 1);
      Drop("the switch has no route to that LID");
    }
    return end == WalkEnd::kArrived;
  }

  // What the sender's rule decided, read back from the hop pointer.
  Hop FirstHop() {
    const uint8_t pointer = Read(smp_, DirectedHeader::kHopPointer);
    const uint8_t count = Read(smp_, DirectedHeader::kHopCount);
    if (pointer < 1 || pointer > count || count > DirectedHeader::kHopsMax) {
      return ApplyReceiveRule(smp_, hop_node());
    }
    const bool returning = Read(smp_, DirectedHeader::kReturning);
    const size_t path =
        returning ? DirectedHeader::kReturnPathOffset : DirectedHeader::kInitialPathOffset;
    return {.action = Action::kLeave, .port = smp_[path + pointer]};
  }

  // The switch that owns the LID begins the directed part.
  Hop HopAfterLidPart() {
    return node().is_switch() && DirectedPartIsAhead(smp_) ? ApplySendRule(smp_, hop_node())
                                                           : ApplyReceiveRule(smp_, hop_node());
  }

  void FollowPath(const Hop& first) {
    if (!Take(first)) return;
    while (Take(ApplyReceiveRule(smp_, hop_node()))) continue;
  }

  // Returns whether the directed part goes on.
  bool Take(const Hop& hop) {
    if (hop.action == Action::kLeave) {
      datagram_.source_lid = datagram_.destination_lid = kPermissiveLid;
      const PortRef to = Cross({forwarding_.at.node, hop.port});
      if (!to) return false;
      forwarding_.at = to;
      ++forwarding_.hops;
      return true;
    }
    if (hop.action == Action::kDiscard) Drop(hop.reason);
    if (hop.action == Action::kByLid) {
      datagram_.source_lid = node().ports[0].lid();
      datagram_.destination_lid = hop.lid;
      FollowLid();
    }
    return false;
  }

  SimSubnet& subnet_;
  Datagram& datagram_;
  ByteSpan smp_;
  ForwardingResult& forwarding_;
};

}  // namespace

ForwardingResult Carry(SimSubnet& subnet, PortRef from, Datagram& datagram) {
  ForwardingResult forwarding{from};
  Carrier(subnet, datagram, forwarding).Run();
  return forwarding;
}

std::vector<ForwardingResult> CarryToGroup(SimSubnet& subnet, PortRef from,
                                           const Datagram& datagram) {
  std::vector<ForwardingResult> arrivals{{from}};
  std::vector<ForwardingResult> moving{{from}};
  std::set<NodeIndex> passed;  // Tables that someone has set may hold a loop.
  while (!moving.empty()) {
    const ForwardingResult here = moving.back();
    moving.pop_back();
    const NodeState& node = subnet.node(here.at.node);
    if (!node.is_switch() && here.hops > 0) {
      arrivals.push_back(here);
      continue;
    }
    if (!passed.insert(here.at.node).second) continue;
    for (const PortNumber port : node.is_switch() ? node.MulticastPortsFor(datagram.destination_lid)
                                                  : std::vector{from.port}) {
      if (node.is_switch() && port == here.at.port) continue;
      if (port == 0) {
        arrivals.push_back(here);
      } else if (const PortRef next = CrossLink(subnet, {here.at.node, port}, datagram)) {
        moving.push_back({next, here.hops + 1});
      }
    }
  }
  return arrivals;
}

}  // namespace madrigal::internal
