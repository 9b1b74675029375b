#include "madrigal/ca/sim/network/forwarding.h"

#include <set>

#include "madrigal/ca/sim/model/sim_routes.h"
#include "madrigal/mad/wire/internal/rules.h"
#include "madrigal/smi/directed/hop_rules.h"

namespace madrigal::internal {
namespace {

using Action = Hop::Action;

using Fault = ForwardingResult::Fault;

// A limited member must not pass for a full one, so a full key needs its own entry on the way in.
// On the way out only the partition counts, and the destination judges the membership.
bool SwitchPortRefuses(const SimSubnet& subnet, PortRef port, uint16_t p_key, bool inbound) {
  const NodeState& node = subnet.node(port.node);
  const auto& enforces =
      inbound ? PortInfo::kPartitionEnforcementInbound : PortInfo::kPartitionEnforcementOutbound;
  return node.ports[port.port].info.Get(enforces) && node.is_switch() &&
         node.PKeyCapacityOf(port.port) > 0 && !node.FindPKey(port.port, [&](uint16_t entry) {
           return inbound && IsFullMember(p_key) ? entry == p_key : InSamePartition(entry, p_key);
         });
}

void CountCrossing(PortData& port, bool transmitted, const Cargo& cargo) {
  port.Counters().CountPackets(transmitted, cargo.packets, cargo.words,
                               IsMulticast(cargo.destination_lid));
}

// A port whose MTU is not known takes any packet.
bool ExceedsMtu(const PortData& port, const Cargo& cargo) {
  if (cargo.payload_max <= kMadSize) return false;
  const Mtu mtu = port.info.Get(PortInfo::kNeighborMtu);
  return mtu != Mtu::kNoChange && cargo.payload_max > uint32_t{128} << Raw(mtu);
}

// Counts the packets at both ends and returns the far one. Otherwise `result` says why not.
PortRef CrossLink(SimSubnet& subnet, CableConditions& cables, PortRef from, const Cargo& cargo,
                  ForwardingResult& result) {
  using Discards = PortXmitDiscardDetails;
  const auto drop = [&](std::string_view reason, Fault fault = Fault::kNone, PortRef at = {}) {
    result.dropped_because = reason;
    result.fault = fault;
    result.faulted_at = at;
    return PortRef();
  };
  const auto discard = [&](const Discards::F<uint16_t>& cause, std::string_view reason) {
    if (from.port < subnet.node(from.node).ports.size())
      subnet.port(from).Counters().Add(cause, cargo.packets);
    return drop(reason);
  };
  const PortRef to = subnet.LinkedPeerOf(from);
  if (!to) return discard(Discards::kInactiveDiscards, "the output port has no link");
  if (!cargo.is_smp) {
    if (subnet.port(from).state() != PortState::kActive ||
        subnet.port(to).state() < PortState::kArmed)
      return discard(Discards::kInactiveDiscards, "the link is not Active");
    if (SwitchPortRefuses(subnet, from, cargo.p_key, /*inbound=*/false))
      return drop("the output port is not in that partition", Fault::kBadPKeyOutbound, from);
    if (ExceedsMtu(subnet.port(from), cargo))
      return discard(Discards::kNeighborMtuDiscards, "it is longer than the link's MTU");
    // IBA 7.9.1: SMPs need no credits.
    if (cables.HoldsUp(from)) {
      result.is_held_up = true;
      return cargo.can_wait ? drop("the link is stalled")
                            : discard(Discards::kHoqLifetimeDiscards, "the link is stalled");
    }
  }
  CountCrossing(subnet.port(from), /*transmitted=*/true, cargo);
  CountCrossing(subnet.port(to), /*transmitted=*/false, cargo);
  if (cables.Corrupts(from, cargo.dice)) return drop("the cable is flaky", Fault::kCorrupted, to);
  if (!cargo.is_smp && SwitchPortRefuses(subnet, to, cargo.p_key, /*inbound=*/true))
    return drop("the switch's input port lacks that P_Key", Fault::kBadPKeyInbound, to);
  return to;
}

// Returns whether the cargo has reached the port that owns its destination LID.
bool FollowTables(SimSubnet& subnet, CableConditions& cables, const Cargo& cargo,
                  ForwardingResult& result) {
  WalkPosition position{result.at, result.hops};
  const WalkEnd end =
      WalkTables(SimRoutes{subnet, cargo.destination_lid}, position,
                 [&](PortRef out) { return CrossLink(subnet, cables, out, cargo, result); });
  result.at = position.at;
  result.hops = position.hops;
  if (end != WalkEnd::kArrived && subnet.IsStandIn(position.at.node)) {
    if (const PortRef beyond = subnet.DestinationBeyondStandIn(cargo.destination_lid)) {
      result.at = beyond;
      return true;
    }
  }
  if (end == WalkEnd::kWrongAdapter)
    result.dropped_because = "it reached an adapter with another LID";
  if (end == WalkEnd::kTooManyHops) result.dropped_because = "the forwarding tables form a loop";
  if (end == WalkEnd::kNoRoute) {
    subnet.port(position.at).Counters().Add(PortRcvErrorDetails::kDlidMappingErrors, cargo.packets);
    result.dropped_because = "the switch has no route to that LID";
  }
  return end == WalkEnd::kArrived;
}

class Carrier {
 public:
  Carrier(SimSubnet& subnet, CableConditions& cables, Datagram& datagram, Dice& dice,
          ForwardingResult& forwarding)
      : subnet_(subnet),
        cables_(cables),
        datagram_(datagram),
        smp_(datagram.mad.bytes),
        cargo_(Cargo::Of(datagram, dice)),
        forwarding_(forwarding) {}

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
  PortRef Cross(PortRef out) { return CrossLink(subnet_, cables_, out, cargo_, forwarding_); }

  bool FollowLid() {
    cargo_.destination_lid = datagram_.destination_lid;
    return FollowTables(subnet_, cables_, cargo_, forwarding_);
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
  CableConditions& cables_;
  Datagram& datagram_;
  ByteSpan smp_;
  Cargo cargo_;
  ForwardingResult& forwarding_;
};

}  // namespace

Cargo Cargo::Of(const Datagram& datagram, Dice& dice) {
  // LRH, BTH, DETH, the MAD and the ICRC, and perhaps a GRH.
  const uint32_t words = (8 + 12 + 8 + kMadSize + 4) / 4 + (datagram.global ? 10 : 0);
  return {.dice = dice,
          .destination_lid = datagram.destination_lid,
          .p_key = datagram.p_key,
          .is_smp = datagram.is_smp(),
          .words = words};
}

ForwardingResult Carry(SimSubnet& subnet, CableConditions& cables, PortRef from, Datagram& datagram,
                       Dice& dice) {
  ForwardingResult forwarding{from};
  Carrier(subnet, cables, datagram, dice, forwarding).Run();
  return forwarding;
}

ForwardingResult CarryToLid(SimSubnet& subnet, CableConditions& cables, PortRef from,
                            const Cargo& cargo) {
  ForwardingResult forwarding{from};
  FollowTables(subnet, cables, cargo, forwarding);
  return forwarding;
}

std::vector<ForwardingResult> CarryToGroup(SimSubnet& subnet, CableConditions& cables, PortRef from,
                                           const Cargo& cargo) {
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
    for (const PortNumber port : node.is_switch() ? node.MulticastPortsFor(cargo.destination_lid)
                                                  : std::vector{from.port}) {
      if (node.is_switch() && port == here.at.port) continue;
      ForwardingResult copy = here;
      const PortRef next =
          port != 0 ? CrossLink(subnet, cables, {here.at.node, port}, cargo, copy) : PortRef();
      if (next) moving.push_back({next, here.hops + 1});
      if (port == 0 || copy.fault != Fault::kNone) arrivals.push_back(copy);
    }
  }
  return arrivals;
}

}  // namespace madrigal::internal
