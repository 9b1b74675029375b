#include "madrigal/ca/sim/model/sim_subnet.h"

#include "madrigal/al/base/status.h"
#include "madrigal/ca/sim/model/power_on.h"
#include "madrigal/mad/wire/internal/link_codes.h"
#include "madrigal/smi/subnet/map/link_limits.h"

namespace madrigal::internal {
namespace {

RateMasks EnabledRatesOf(const SimSubnet& subnet, PortRef ref) {
  const PortData& port = subnet.port(ref);
  return RateMasksOf(port.info, subnet.port(subnet.EndPortOf(ref)).info, port.fdr10_enabled,
                     Ability::kEnabled);
}

bool IsDisabled(const PortData& port) {
  return port.info.Get(PortInfo::kPhysicalState) == PhysicalState::kDisabled;
}

}  // namespace

SimSubnet::SimSubnet(SubnetMapBuilder topology) : topology_(std::move(topology)) {
  nodes_.reserve(topology_.nodes().size());
  for (const SubnetNode& node : topology_.nodes()) nodes_.push_back(PowerOn(node));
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

// Both ends support the topology's speed and all below it.
absl::Status SimSubnet::SetCableRate(PortRef ref, LinkRate rate) {
  const LinkRate best = BestRateOf(topology_.map().port(ref));
  const auto* width = std::ranges::find(kWidthCodes, rate.width, &WidthCode::width);
  if (width == kWidthCodes.end() || rate.speed > best.speed ||
      (port(ref).info.Get(PortInfo::kLinkWidthSupported) & width->bit) == 0) {
    return Error(Code::kInvalidArgument, "port {} of {} does not support that; its best is {}{}",
                 ref.port, Describe(ref.node), ToString(best),
                 rate.width == LinkWidth::k2x ? ", and 2x came with HDR" : "");
  }
  changed_cables_[ref] = changed_cables_[PeerOf(ref)] = rate;
  return absl::OkStatus();
}

void SimSubnet::TakeLinkDown(PortRef ref, PhysicalState state) {
  for (const PortRef end : {ref, PeerOf(ref)}) {
    if (!end || !port(end).link_up()) continue;
    ++link_changes_;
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
      BestCommonRate(EnabledRatesOf(*this, ref), EnabledRatesOf(*this, peer), CableRateOf(ref));
  if (!rate) return false;
  ++link_changes_;
  for (const PortRef end : {ref, peer}) {
    BringLinkUp(port(end), *rate);
    node(end.node).switch_info.Set(SwitchInfo::kPortStateChange, true);
  }
  return true;
}

}  // namespace madrigal::internal
