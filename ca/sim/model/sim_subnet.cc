#include "madrigal/ca/sim/model/sim_subnet.h"

#include "madrigal/al/base/status.h"
#include "madrigal/ca/sim/model/power_on.h"
#include "madrigal/mad/wire/internal/link_codes.h"

namespace madrigal::internal {
namespace {

bool HasEnabled(const PortData& port, const SpeedCode& code) {
  const PortInfo& info = port.info;
  // A value with bits that are not supported is the one that switches the field's speeds off.
  const auto enabled = [&](const auto& field, const auto& supported, uint8_t bit) {
    return (info.Get(field) & bit) != 0 && (info.Get(field) & ~info.Get(supported)) == 0;
  };
  if (code.extended2 != 0)
    return enabled(PortInfo::kLinkSpeedExt2Enabled, PortInfo::kLinkSpeedExt2Supported,
                   code.extended2);
  if (code.extended != 0)
    return enabled(PortInfo::kLinkSpeedExtEnabled, PortInfo::kLinkSpeedExtSupported, code.extended);
  if (code.mellanox != 0) return port.fdr10_enabled;
  return enabled(PortInfo::kLinkSpeedEnabled, PortInfo::kLinkSpeedSupported, code.base);
}

std::optional<LinkRate> BestCommonRate(const PortData& one, const PortData& other, LinkRate cable) {
  const int widths =
      one.info.Get(PortInfo::kLinkWidthEnabled) & other.info.Get(PortInfo::kLinkWidthEnabled);
  return FastestRate(
      [&](const WidthCode& code) { return code.width <= cable.width && (widths & code.bit) != 0; },
      [&](const SpeedCode& code) {
        return code.speed <= cable.speed && HasEnabled(one, code) && HasEnabled(other, code);
      });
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
  const std::optional<LinkRate> rate = BestCommonRate(port(ref), port(peer), CableRateOf(ref));
  if (!rate) return false;
  ++link_changes_;
  for (const PortRef end : {ref, peer}) {
    BringLinkUp(port(end), *rate);
    node(end.node).switch_info.Set(SwitchInfo::kPortStateChange, true);
  }
  return true;
}

}  // namespace madrigal::internal
