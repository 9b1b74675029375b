#include "madrigal/smi/subnet/map/link_limits.h"

#include "madrigal/mad/wire/internal/link_codes.h"

namespace madrigal::internal {
namespace {

// One port's masks, with those that its capabilities rule out as 0.
struct Masks {
  uint8_t width = 0;
  uint8_t base = 0;
  uint8_t mellanox = 0;
  uint8_t extended = 0;
  uint8_t extended2 = 0;

  bool Has(const SpeedCode& code) const {
    if (code.extended2 != 0) return (extended2 & code.extended2) != 0;
    if (code.extended != 0) return (extended & code.extended) != 0;
    return code.mellanox != 0 ? (mellanox & code.mellanox) != 0 : (base & code.base) != 0;
  }
};

Masks MasksOf(const SubnetMap& map, PortRef ref, Ability ability) {
  const SubnetPort& port = map.port(ref);
  const PortInfo info = port.info.value_or(PortInfo());
  const PortInfo capabilities = map.end_port(ref).info.value_or(PortInfo());
  const uint32_t mask = capabilities.Get(PortInfo::kCapabilityMask);
  const auto read = [&](const auto& supported, const auto& enabled) {
    return static_cast<uint8_t>(info.Get(supported) &
                                info.Get(ability == Ability::kEnabled ? enabled : supported));
  };
  Masks masks{.width = read(PortInfo::kLinkWidthSupported, PortInfo::kLinkWidthEnabled),
              .base = read(PortInfo::kLinkSpeedSupported, PortInfo::kLinkSpeedEnabled),
              .mellanox = port.supports_fdr10 ? MlnxExtPortInfo::kFdr10 : uint8_t{0}};
  if ((mask & PortInfo::kHasExtendedSpeeds) == 0) return masks;
  constexpr uint8_t kExtendedSpeedsOff = 30;
  if (ability == Ability::kSupported ||
      info.Get(PortInfo::kLinkSpeedExtEnabled) != kExtendedSpeedsOff)
    masks.extended = read(PortInfo::kLinkSpeedExtSupported, PortInfo::kLinkSpeedExtEnabled);
  if ((mask & PortInfo::kHasCapabilityMask2) != 0 &&
      (capabilities.Get(PortInfo::kCapabilityMask2) & PortInfo::kHasExtendedSpeeds2) != 0) {
    masks.extended2 = read(PortInfo::kLinkSpeedExt2Supported, PortInfo::kLinkSpeedExt2Enabled);
  }
  return masks;
}

}  // namespace

std::optional<LinkRate> BestCommonRate(const SubnetMap& map, PortRef ref, Ability ability) {
  const PortRef peer = map.port(ref).peer;
  if (!peer) return std::nullopt;
  const Masks one = MasksOf(map, ref, ability);
  const Masks other = MasksOf(map, peer, ability);
  return FastestRate(
      [&](const WidthCode& code) { return (one.width & other.width & code.bit) != 0; },
      [&](const SpeedCode& code) { return one.Has(code) && other.Has(code); });
}

}  // namespace madrigal::internal
