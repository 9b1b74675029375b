#include "madrigal/ca/sim/model/power_on.h"

#include "madrigal/mad/wire/internal/link_codes.h"

namespace madrigal::internal {
namespace {

constexpr uint8_t kEightDataVls = 4;

void SetActiveRate(PortData& port, LinkRate rate) {
  const SpeedCode& speed = kSpeedCodes[Raw(rate.speed)];
  port.info
      .Set(PortInfo::kLinkWidthActive,
           std::ranges::find(kWidthCodes, rate.width, &WidthCode::width)->bit)
      .Set(PortInfo::kLinkSpeedActive, speed.base)
      .Set(PortInfo::kLinkSpeedExtActive, speed.extended)
      .Set(PortInfo::kLinkSpeedExt2Active, speed.extended2);
  port.fdr10_active = speed.mellanox != 0;
}

void SupportUpTo(PortData& port, LinkRate rate) {
  const auto add = [&](const auto& supported, const auto& enabled, uint8_t bit) {
    port.info.Set(supported, port.info.Get(supported) | bit).Set(enabled, port.info.Get(supported));
  };
  for (const WidthCode& code : kWidthCodes) {
    // 2x came with HDR.
    const bool exists = code.width != LinkWidth::k2x || rate.speed >= LinkSpeed::kHdr;
    if (code.width == rate.width || (code.width < rate.width && exists)) {
      add(PortInfo::kLinkWidthSupported, PortInfo::kLinkWidthEnabled, code.bit);
    }
  }
  for (const SpeedCode& code : std::span(kSpeedCodes).first(Raw(rate.speed) + 1U)) {
    add(PortInfo::kLinkSpeedSupported, PortInfo::kLinkSpeedEnabled, code.base);
    add(PortInfo::kLinkSpeedExtSupported, PortInfo::kLinkSpeedExtEnabled, code.extended);
    add(PortInfo::kLinkSpeedExt2Supported, PortInfo::kLinkSpeedExt2Enabled, code.extended2);
  }
  port.fdr10_supported = port.fdr10_enabled = rate.speed >= LinkSpeed::kFdr10;
}

// The fastest of a node's links stands in for its ports that have none.
LinkRate BestRate(const SubnetNode& node) {
  std::optional<LinkRate> best;
  for (const SubnetPort& port : node.ports) {
    if (!port.peer) continue;
    const LinkRate rate = BestRateOf(port);
    best = {std::max(best.value_or(rate).width, rate.width),
            std::max(best.value_or(rate).speed, rate.speed)};
  }
  return best.value_or(LinkRate());
}

void AddEndPortFields(PortInfo& info, const SubnetNode& node, LinkRate best) {
  uint32_t mask = PortInfo::kHasTraps | PortInfo::kHasSlMapping | PortInfo::kHasSystemImageGuid |
                  PortInfo::kHasCapabilityMaskNotice;
  if (!node.is_switch()) mask |= PortInfo::kHasClientReregister;
  if (best.speed >= LinkSpeed::kFdr) mask |= PortInfo::kHasExtendedSpeeds;
  uint16_t mask2 = 0;
  const auto is_2x = [](const SubnetPort& port) {
    return port.peer && BestRateOf(port).width == LinkWidth::k2x;
  };
  if (best.speed >= LinkSpeed::kHdr || std::ranges::any_of(node.ports, is_2x))
    mask2 |= PortInfo::kHasWidth2x;
  if (best.speed >= LinkSpeed::kEdr) mask2 |= PortInfo::kHasPortInfoExtended;
  if (best.speed >= LinkSpeed::kHdr) mask2 |= PortInfo::kHasHdr;
  if (best.speed >= LinkSpeed::kNdr) mask2 |= PortInfo::kHasNdr;
  if (best.speed >= LinkSpeed::kXdr) mask2 |= PortInfo::kHasExtendedSpeeds2 | PortInfo::kHasXdr;
  info.Set(PortInfo::kGidPrefix, kDefaultSubnetPrefix)
      .Set(PortInfo::kCapabilityMask, mask2 != 0 ? mask | PortInfo::kHasCapabilityMask2 : mask)
      .Set(PortInfo::kCapabilityMask2, mask2)
      .Set(PortInfo::kGuidCap, node.is_switch() ? 1 : 8)
      .Set(PortInfo::kResponseTime, 16);
}

PortData PowerOnPort(const SubnetNode& node, size_t number, LinkRate best) {
  const SubnetPort& described = node.ports[number];
  const LinkRate rate = described.peer ? BestRateOf(described) : best;
  PortData port{.guid = described.guid};
  port.info.Set(PortInfo::kState, PortState::kDown)
      .Set(PortInfo::kPhysicalState, PhysicalState::kPolling)
      .Set(PortInfo::kLinkDownDefaultState, PhysicalState::kPolling)
      .Set(PortInfo::kMtuCap, Mtu::k4096)
      .Set(PortInfo::kNeighborMtu, Mtu::k4096)
      .Set(PortInfo::kVlCap, kEightDataVls)
      .Set(PortInfo::kOperationalVls, kEightDataVls)
      .Set(PortInfo::kVlArbitrationHighCap, 8)
      .Set(PortInfo::kVlArbitrationLowCap, 8);
  SupportUpTo(port, rate);
  SetActiveRate(port, {rate.width, LinkSpeed::kSdr});
  if (described.peer || number == 0) BringLinkUp(port, rate);
  if (!node.is_switch() || number == 0) AddEndPortFields(port.info, node, best);
  // A base port 0 has no link state of its own to manage.
  if (number == 0 && !node.enhanced_port0) port.info.Set(PortInfo::kState, PortState::kActive);
  return port;
}

// Tools ask whether QDR is really FDR10 only of the models that can have it.
void NameAModelWithFdr10(const SubnetNode& node, NodeInfo& info) {
  constexpr uint16_t kSwitchX = 0xC738;
  constexpr uint16_t kConnectX3 = 0x1003;
  const auto runs_fdr10 = [](const SubnetPort& port) {
    return port.peer && BestRateOf(port).speed == LinkSpeed::kFdr10;
  };
  if (node.device_id != 0 || std::ranges::none_of(node.ports, runs_fdr10)) return;
  info.Set(NodeInfo::kDeviceId, node.is_switch() ? kSwitchX : kConnectX3);
  if (node.vendor_id == 0) info.Set(NodeInfo::kVendorId, kMellanoxVendorId);
}

}  // namespace

NodeState PowerOn(const SubnetNode& node) {
  NodeState state;
  state.info.Set(NodeInfo::kBaseVersion, 1)
      .Set(NodeInfo::kClassVersion, 1)
      .Set(NodeInfo::kNodeType, node.type)
      .Set(NodeInfo::kPortCount, static_cast<uint8_t>(node.ports.size() - 1))
      .Set(NodeInfo::kSystemImageGuid, node.system_image_guid)
      .Set(NodeInfo::kNodeGuid, node.guid)
      .Set(NodeInfo::kPartitionCap, node.is_switch() ? 8 : 128)
      .Set(NodeInfo::kDeviceId, node.device_id)
      .Set(NodeInfo::kVendorId, node.vendor_id);
  NameAModelWithFdr10(node, state.info);
  state.description.Set(NodeDescription::kText, node.description);
  state.ports.resize(node.ports.size());
  const LinkRate best = BestRate(node);
  for (size_t number = node.is_switch() ? 0 : 1; number < node.ports.size(); ++number) {
    state.ports[number] = PowerOnPort(node, number, best);
  }
  if (node.is_switch()) {
    state.switch_info.Set(SwitchInfo::kLinearFdbCap, Raw(kFirstMulticastLid))
        .Set(SwitchInfo::kMulticastFdbCap, 4096)
        .Set(SwitchInfo::kPortStateChange, true)
        .Set(SwitchInfo::kPartitionEnforcementCap, 32)
        .Set(SwitchInfo::kInboundEnforcementCap, true)
        .Set(SwitchInfo::kOutboundEnforcementCap, true)
        .Set(SwitchInfo::kEnhancedPort0, node.enhanced_port0);
  }
  return state;
}

void BringLinkUp(PortData& port, LinkRate rate) {
  SetActiveRate(port, rate);
  port.info.Set(PortInfo::kState, PortState::kInit)
      .Set(PortInfo::kPhysicalState, PhysicalState::kLinkUp);
}

}  // namespace madrigal::internal
