#include "madrigal/ca/sim/model/sim_subnet.h"

#include "madrigal/al/base/status.h"
#include "madrigal/ca/sim/model/power_on.h"
#include "madrigal/smi/subnet/map/link_limits.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

RateMasks RatesOf(const SimSubnet& subnet, PortRef ref, RateLimit limit) {
  const PortData& port = subnet.port(ref);
  return RateMasksOf(port.info, subnet.port(subnet.EndPortOf(ref)).info,
                     limit == RateLimit::kEnabled ? port.fdr10_enabled : port.fdr10_supported,
                     limit);
}

std::optional<LinkRate> BestRateBetween(const SimSubnet& subnet, PortRef one, PortRef other,
                                        RateLimit limit, std::optional<LinkRate> cable = {}) {
  return BestCommonRate(RatesOf(subnet, one, limit), RatesOf(subnet, other, limit), cable);
}

bool IsDisabled(const PortData& port) {
  return port.info.Get(PortInfo::kPhysicalState) == PhysicalState::kDisabled;
}

std::map<Lid, PortRef> EndPortsByLid(const SubnetMap& map) {
  std::map<Lid, PortRef> owners;
  for (const PortRef port : EndPortsOf(map)) {
    if (IsUnicast(map.port(port).lid)) owners.emplace(map.port(port).lid, port);
  }
  return owners;
}

}  // namespace

SimSubnet::SimSubnet(SubnetMapBuilder topology, NodeIndex stand_in_count)
    : topology_(std::move(topology)),
      first_stand_in_(static_cast<NodeIndex>(topology_.nodes().size()) - stand_in_count) {
  topology_.set_origin(topology_.origin());  // So that it stays when its cable is removed.
  nodes_.reserve(topology_.nodes().size());
  for (const SubnetNode& node : topology_.nodes()) nodes_.push_back(PowerOn(node));
  if (stand_in_count > 0) saved_owners_ = EndPortsByLid(topology_.map());
}

PortRef SimSubnet::DestinationBeyondStandIn(Lid lid) const {
  const auto above = saved_owners_.upper_bound(lid);
  if (above == saved_owners_.begin()) return {};
  const PortRef owner = std::prev(above)->second;
  const bool is_up = owner.port == 0 || port(owner).state() == PortState::kActive;
  return is_up && port(owner).Owns(lid) ? owner : PortRef();
}

std::optional<LinkRate> SimSubnet::RateOf(PortRef ref) const {
  return ActiveRate(port(ref).info, port(EndPortOf(ref)).info,
                    node(ref.node).MellanoxInfoOf(ref.port));
}

std::string SimSubnet::Describe(NodeIndex index) const {
  return DescribeNode(topology_.nodes()[index].description, topology_.nodes()[index].guid);
}

LinkRate SimSubnet::CableRateOf(PortRef ref) const {
  const auto changed = changed_cables_.find(ref);
  return changed != changed_cables_.end() ? changed->second : BestRateOf(topology_.map().port(ref));
}

absl::Status SimSubnet::SetCableRate(PortRef ref, LinkRate rate) {
  if (BestRateBetween(*this, ref, PeerOf(ref), RateLimit::kSupported, rate) != rate) {
    const LinkRate best =
        BestRateBetween(*this, ref, PeerOf(ref), RateLimit::kSupported).value_or(LinkRate());
    return Error(Code::kInvalidArgument, "port {} of {} does not support that; its best is {}{}",
                 ref.port, Describe(ref.node), ToString(best),
                 rate.width == LinkWidth::k2x ? ", and 2x came with HDR" : "");
  }
  LimitCable(ref, rate);
  return absl::OkStatus();
}

void SimSubnet::LimitCable(PortRef ref, LinkRate rate) {
  changed_cables_[ref] = changed_cables_[PeerOf(ref)] = rate;
}

void SimSubnet::AddCable(PortRef one, PortRef other) {
  topology_.Connect(one, other, BestRateBetween(*this, one, other, RateLimit::kSupported));
}

void SimSubnet::RemoveCable(PortRef end) {
  changed_cables_.erase(end);
  changed_cables_.erase(PeerOf(end));
  topology_.Disconnect(end);
}

void SimSubnet::SetGuid(NodeIndex index, Guid guid) {
  NodeState& changed = node(index);
  const uint64_t shift = Raw(guid) - Raw(changed.info.Get(NodeInfo::kNodeGuid));
  changed.info.Set(NodeInfo::kNodeGuid, guid);
  for (PortData& each : changed.ports) {
    if (each.guid != Guid{0}) each.guid = Guid{Raw(each.guid) + shift};
  }
  ++changes_;
}

void SimSubnet::TakeLinkDown(PortRef ref, PhysicalState state) {
  for (const PortRef end : {ref, PeerOf(ref)}) {
    if (!end || !port(end).link_up()) continue;
    ++changes_;
    port(end).Counters().Add(PortCountersExtended::kLinkDowns, 1);
    port(end)
        .info.Set(PortInfo::kState, PortState::kDown)
        .Set(PortInfo::kPhysicalState, PhysicalState::kPolling);
    node(end.node).switch_info.Set(SwitchInfo::kPortStateChange, true);
  }
  if (state != PhysicalState::kNoChange) port(ref).info.Set(PortInfo::kPhysicalState, state);
}

bool SimSubnet::Train(PortRef ref) {
  const PortRef peer = PeerOf(ref);
  if (!peer || port(ref).link_up() || IsDisabled(port(ref)) || IsDisabled(port(peer))) return false;
  const std::optional<LinkRate> rate =
      BestRateBetween(*this, ref, peer, RateLimit::kEnabled, CableRateOf(ref));
  if (!rate) return false;
  ++changes_;
  for (const PortRef end : {ref, peer}) {
    BringLinkUp(port(end), *rate);
    node(end.node).switch_info.Set(SwitchInfo::kPortStateChange, true);
  }
  return true;
}

}  // namespace madrigal::internal
