#include "madrigal/mad/wire/link.h"

#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/mad/wire/internal/link_codes.h"

namespace madrigal {

using internal::kSpeedCodes;
using internal::kWidthCodes;
using internal::SpeedCode;
using internal::WidthCode;

namespace {

std::optional<LinkSpeed> SpeedWith(uint8_t SpeedCode::* field, uint8_t value) {
  const auto* code = std::ranges::find(kSpeedCodes, value, field);
  return code != kSpeedCodes.end() ? std::optional(code->speed) : std::nullopt;
}

std::optional<LinkSpeed> ActiveSpeed(const PortInfo& port, const PortInfo& capabilities,
                                     const MlnxExtPortInfo& mellanox) {
  const uint32_t mask = capabilities.Get(PortInfo::kCapabilityMask);
  if ((mask & PortInfo::kHasExtendedSpeeds) != 0) {
    const uint8_t extended2 = port.Get(PortInfo::kLinkSpeedExt2Active);
    if (extended2 != 0 && (mask & PortInfo::kHasCapabilityMask2) != 0 &&
        (capabilities.Get(PortInfo::kCapabilityMask2) & PortInfo::kHasExtendedSpeeds2) != 0) {
      return SpeedWith(&SpeedCode::extended2, extended2);
    }
    const uint8_t extended = port.Get(PortInfo::kLinkSpeedExtActive);
    if (extended != 0) return SpeedWith(&SpeedCode::extended, extended);
  }
  const auto speed = SpeedWith(&SpeedCode::base, port.Get(PortInfo::kLinkSpeedActive));
  const bool fdr10 =
      (mellanox.Get(MlnxExtPortInfo::kLinkSpeedActive) & MlnxExtPortInfo::kFdr10) != 0;
  return speed == LinkSpeed::kQdr && fdr10 ? LinkSpeed::kFdr10 : speed;
}

}  // namespace

std::string ToString(LinkSpeed speed) {
  return std::string(Raw(speed) < kSpeedCodes.size() ? kSpeedCodes[Raw(speed)].name : "???");
}

std::string ToString(LinkRate rate) {
  return fmt::format("{}x{}", Raw(rate.width), ToString(rate.speed));
}

std::optional<LinkRate> ParseLinkRate(std::string_view text) {
  const size_t cross = text.find_first_of("xX");
  if (cross == std::string_view::npos) return std::nullopt;
  const std::optional<uint64_t> lanes = internal::ParseNumber(text.substr(0, cross));
  const auto* width = std::ranges::find_if(
      kWidthCodes, [&](const WidthCode& code) { return lanes == uint64_t{Raw(code.width)}; });
  const auto* speed = std::ranges::find_if(kSpeedCodes, [&](const SpeedCode& code) {
    return internal::EqualsIgnoringCase(code.name, text.substr(cross + 1));
  });
  if (width == kWidthCodes.end() || speed == kSpeedCodes.end()) return std::nullopt;
  return LinkRate{width->width, speed->speed};
}

double Gbps(LinkRate rate) {
  return Raw(rate.speed) < kSpeedCodes.size()
             ? Raw(rate.width) * kSpeedCodes[Raw(rate.speed)].lane_gbps
             : 0;
}

std::optional<LinkRate> ActiveRate(const PortInfo& port, const PortInfo& capabilities,
                                   const MlnxExtPortInfo& mellanox) {
  const auto* width =
      std::ranges::find(kWidthCodes, port.Get(PortInfo::kLinkWidthActive), &WidthCode::bit);
  const std::optional<LinkSpeed> speed = ActiveSpeed(port, capabilities, mellanox);
  if (width == kWidthCodes.end() || !speed) return std::nullopt;
  return LinkRate{width->width, *speed};
}

}  // namespace madrigal
