#include "madrigal/smi/subnet/map/link_limits.h"

#include "madrigal/mad/wire/internal/link_codes.h"

namespace madrigal::internal {
namespace {

bool HasSpeed(const RateMasks& masks, const SpeedCode& code) {
  if (code.extended2 != 0) return (masks.extended2 & code.extended2) != 0;
  if (code.extended != 0) return (masks.extended & code.extended) != 0;
  return code.mellanox != 0 ? masks.fdr10 : (masks.base & code.base) != 0;
}

// An HDR100 adapter has 2xHDR and 4xEDR, so its masks read like those of one with 4xHDR. NDR200 is
// the same one speed up.
bool MayBeHalfRateAdapter(const SubnetMap& map, PortRef end, LinkRate rate) {
  const std::optional<LinkRate> best = BestCommonRate(map, end, RateLimit::kSupported);
  const uint8_t two_lanes = std::ranges::find(kWidthCodes, LinkWidth::k2x, &WidthCode::width)->bit;
  return !map.nodes[end.node].is_switch() && best && best->speed >= LinkSpeed::kHdr &&
         best->width == LinkWidth::k4x && Gbps(rate) * 2 == Gbps(*best) &&
         (RateMasksOf(map, end, RateLimit::kSupported).width & two_lanes) != 0;
}

// The router has its switch's system image GUID, or its description with "/RT" added.
bool IsBuiltInRouter(const SubnetNode& router, const SubnetNode& host) {
  return router.type == NodeType::kRouter && host.is_switch() &&
         ((router.system_image_guid == host.system_image_guid &&
           host.system_image_guid != Guid{0}) ||
          router.description == host.description + "/RT");
}

}  // namespace

RateMasks RateMasksOf(const PortInfo& port, const PortInfo& capabilities, bool fdr10,
                      RateLimit limit) {
  const uint32_t mask = capabilities.Get(PortInfo::kCapabilityMask);
  const auto read = [&](const auto& supported, const auto& enabled) {
    return static_cast<uint8_t>(port.Get(supported) &
                                port.Get(limit == RateLimit::kEnabled ? enabled : supported));
  };
  RateMasks masks{.width = read(PortInfo::kLinkWidthSupported, PortInfo::kLinkWidthEnabled),
                  .base = read(PortInfo::kLinkSpeedSupported, PortInfo::kLinkSpeedEnabled),
                  .fdr10 = fdr10};
  if ((mask & PortInfo::kHasExtendedSpeeds) == 0) return masks;
  constexpr uint8_t kExtendedSpeedsOff = 30;
  if (limit == RateLimit::kSupported ||
      port.Get(PortInfo::kLinkSpeedExtEnabled) != kExtendedSpeedsOff)
    masks.extended = read(PortInfo::kLinkSpeedExtSupported, PortInfo::kLinkSpeedExtEnabled);
  if ((mask & PortInfo::kHasCapabilityMask2) != 0 &&
      (capabilities.Get(PortInfo::kCapabilityMask2) & PortInfo::kHasExtendedSpeeds2) != 0) {
    masks.extended2 = read(PortInfo::kLinkSpeedExt2Supported, PortInfo::kLinkSpeedExt2Enabled);
  }
  return masks;
}

RateMasks RateMasksOf(const SubnetMap& map, PortRef ref, RateLimit limit) {
  const SubnetPort& port = map.port(ref);
  return RateMasksOf(port.info.value_or(PortInfo()), map.end_port(ref).info.value_or(PortInfo()),
                     port.supports_fdr10, limit);
}

std::optional<LinkRate> BestCommonRate(const RateMasks& one, const RateMasks& other,
                                       std::optional<LinkRate> cable) {
  const LinkRate limit =
      cable.value_or(LinkRate{kWidthCodes.back().width, kSpeedCodes.back().speed});
  const auto width =
      std::find_if(kWidthCodes.rbegin(), kWidthCodes.rend(), [&](const WidthCode& code) {
        return code.width <= limit.width && (one.width & other.width & code.bit) != 0;
      });
  const auto speed =
      std::find_if(kSpeedCodes.rbegin(), kSpeedCodes.rend(), [&](const SpeedCode& code) {
        return code.speed <= limit.speed && HasSpeed(one, code) && HasSpeed(other, code);
      });
  if (width == kWidthCodes.rend() || speed == kSpeedCodes.rend()) return std::nullopt;
  return LinkRate{width->width, speed->speed};
}

bool MayBeBuiltForItsRate(const SubnetMap& map, PortRef ref) {
  const SubnetPort& port = map.port(ref);
  if (!port.peer || !port.rate) return false;
  if (*port.rate == LinkRate{LinkWidth::k1x, LinkSpeed::kXdr}) return true;
  const auto explains = [&](PortRef end, PortRef other) {
    return MayBeHalfRateAdapter(map, end, *port.rate) ||
           IsBuiltInRouter(map.nodes[end.node], map.nodes[other.node]);
  };
  return explains(ref, port.peer) || explains(port.peer, ref);
}

// Up to QDR a byte takes ten bits, and FDR's nominal rate is before its 64b/66b coding.
double DataBytesPerSecond(LinkRate rate) {
  const double share = rate.speed <= LinkSpeed::kQdr   ? 0.8
                       : rate.speed == LinkSpeed::kFdr ? 14.0625 / 14 * 64 / 66
                                                       : 1;
  return Gbps(rate) * share * 1e9 / 8;
}

double WaitingShare(uint64_t ticks, LinkRate rate, Duration time) {
  const double room = DataBytesPerSecond(rate) * std::chrono::duration<double>(time).count();
  return room > 0 ? std::min(static_cast<double>(ticks) * 4 / room, 1.0) : 0;
}

}  // namespace madrigal::internal

namespace madrigal {

using namespace internal;

std::optional<LinkRate> BestCommonRate(const SubnetMap& map, PortRef ref, RateLimit limit) {
  const PortRef peer = HasPort(map, ref) ? map.port(ref).peer : PortRef();
  if (!peer) return std::nullopt;
  return internal::BestCommonRate(RateMasksOf(map, ref, limit), RateMasksOf(map, peer, limit));
}

}  // namespace madrigal
