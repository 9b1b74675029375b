#include "madrigal/smi/subnet/map/link_limits.h"

#include <gtest/gtest.h>

namespace madrigal::internal {
namespace {

std::string RateOrNone(std::optional<LinkRate> rate) { return rate ? ToString(*rate) : "none"; }

TEST(BestCommonRate, IsTheBestWidthAndSpeedOfBothPortsAndTheCable) {
  const RateMasks qdr{.width = 0x03, .base = 7};
  const RateMasks fdr10{.width = 0x03, .base = 7, .fdr10 = true};
  const RateMasks xdr{.width = 0x13, .base = 7, .fdr10 = true, .extended = 15, .extended2 = 1};
  const struct {
    RateMasks one;
    RateMasks other;
    std::optional<LinkRate> cable;
    std::string_view best;
  } kCases[] = {
      {xdr, xdr, {}, "4xXDR"},
      {xdr, fdr10, {}, "4xFDR10"},
      {fdr10, qdr, {}, "4xQDR"},
      {xdr, {.width = 0x11, .base = 1, .extended = 5}, {}, "2xHDR"},
      {xdr, xdr, LinkRate{LinkWidth::k2x, LinkSpeed::kEdr}, "2xEDR"},
      {qdr, qdr, LinkRate{LinkWidth::k2x, LinkSpeed::kEdr}, "1xQDR"},
      {qdr, {.width = 0x08, .base = 7}, {}, "none"},
      {qdr, {.width = 0x03, .extended = 1}, {}, "none"},
  };
  for (const auto& [one, other, cable, best] : kCases) {
    EXPECT_EQ(RateOrNone(BestCommonRate(one, other, cable)), best);
    EXPECT_EQ(RateOrNone(BestCommonRate(other, one, cable)), best);
  }
}

TEST(RateMasksOf, HeedsTheEnabledFieldsAndTheCapabilityMasks) {
  constexpr uint32_t kExtended = PortInfo::kHasExtendedSpeeds;
  const struct {
    uint32_t capabilities;
    uint8_t extended_enabled;
    std::string_view supported;
    std::string_view enabled;
  } kCases[] = {
      {0, 7, "4xQDR", "1xDDR"},
      {kExtended, 3, "4xHDR", "1xEDR"},
      {kExtended, 30, "4xHDR", "1xDDR"},  // The value that switches the extended speeds off.
      {kExtended | PortInfo::kHasCapabilityMask2, 7, "4xXDR", "1xHDR"},
  };
  for (const auto& each : kCases) {
    const PortInfo port = PortInfo()
                              .Set(PortInfo::kCapabilityMask, each.capabilities)
                              .Set(PortInfo::kCapabilityMask2, PortInfo::kHasExtendedSpeeds2)
                              .Set(PortInfo::kLinkWidthSupported, 3)
                              .Set(PortInfo::kLinkWidthEnabled, 1)
                              .Set(PortInfo::kLinkSpeedSupported, 7)
                              .Set(PortInfo::kLinkSpeedEnabled, 3)
                              .Set(PortInfo::kLinkSpeedExtSupported, 7)
                              .Set(PortInfo::kLinkSpeedExtEnabled, each.extended_enabled)
                              .Set(PortInfo::kLinkSpeedExt2Supported, 1)
                              .Set(PortInfo::kLinkSpeedExt2Enabled, 2);
    const auto best = [&](RateLimit limit) {
      const RateMasks masks = RateMasksOf(port, port, /*fdr10=*/false, limit);
      return RateOrNone(BestCommonRate(masks, masks));
    };
    EXPECT_EQ(best(RateLimit::kSupported), each.supported);
    EXPECT_EQ(best(RateLimit::kEnabled), each.enabled);
  }
}

}  // namespace
}  // namespace madrigal::internal
