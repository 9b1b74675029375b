#include <random>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/mad/wire/link.h"
#include "madrigal/mad/wire/perf.h"
#include "madrigal/mad/wire/rules.h"
#include "madrigal/mad/wire/sa.h"
#include "madrigal/mad/wire/smp.h"

namespace madrigal {
namespace {

template <typename Attribute>
constexpr bool CoversEveryBitOnce() {
  size_t next = 0;
  for (const FieldInfo& field : Attribute::kFields) {
    if (field.bit != next) return false;
    next += field.width;
  }
  return next == 8 * Attribute::kSize && sizeof(Attribute) == Attribute::kSize;
}

template <typename... Attributes>
constexpr bool kAllCovered = (CoversEveryBitOnce<Attributes>() && ...);

static_assert(kAllCovered<ClassPortInfo, Notice, NodeDescription, NodeInfo, SwitchInfo, PortInfo,
                          PortInfoExtended, MlnxExtPortInfo, SmInfo, LedInfo>);
static_assert(
    kAllCovered<NodeRecord, PortInfoRecord, SlToVlRecord, SwitchInfoRecord, LinearForwardingRecord,
                MulticastForwardingRecord, SmInfoRecord, LinkRecord, GuidInfoRecord, ServiceRecord,
                PKeyRecord, PathRecord, VlArbitrationRecord, McMemberRecord, InformInfo,
                InformInfoRecord, PortCounters, PortCountersExtended>);

TEST(Field, WritingOneLeavesEveryOtherBitAlone) {
  std::mt19937_64 random(1);
  for (const FieldInfo& field : PortInfo::kFields) {
    PortInfo before;
    for (uint8_t& byte : before.bytes) byte = static_cast<uint8_t>(random());
    PortInfo after = before;
    const uint64_t value = random();
    internal::WriteBits(after.bytes, field.bit, field.width, value);
    for (size_t bit = 0; bit < 512; ++bit) {
      const size_t place = field.bit + field.width - 1 - bit;
      const bool inside = place < field.width;
      const uint64_t expected = inside ? value >> place : before.bytes[bit / 8] >> (7 - bit % 8);
      ASSERT_EQ(after.bytes[bit / 8] >> (7 - bit % 8) & 1U, expected & 1)
          << field.name << " " << bit;
    }
  }
}

TEST(Field, SitsAtTheDocumentedBytes) {
  const auto info = PortInfo()
                        .Set(PortInfo::kLid, Lid{0x1234})
                        .Set(PortInfo::kMKeyProtectBits, 2)
                        .Set(PortInfo::kClientReregister, true);
  EXPECT_EQ(info.bytes[16], 0x12);
  EXPECT_EQ(info.bytes[17], 0x34);
  EXPECT_EQ(info.bytes[34], 0x80);
  EXPECT_EQ(info.bytes[51], 0x80);
}

TEST(Field, TextMayFillItsField) {
  const auto full = NodeDescription().Set(NodeDescription::kText, std::string(70, 'x'));
  EXPECT_EQ(full.Get(NodeDescription::kText), std::string(64, 'x'));
}

TEST(Link, ExtendedSpeedsCountOnlyWhenThePortClaimsThem) {
  auto port = PortInfo()
                  .Set(PortInfo::kLinkWidthActive, 0x10)
                  .Set(PortInfo::kLinkSpeedActive, 4)
                  .Set(PortInfo::kLinkSpeedExtActive, 8)
                  .Set(PortInfo::kLinkSpeedExt2Active, 1);
  EXPECT_EQ(ToString(*ActiveRate(port, port)), "2xQDR");
  const auto fdr10 = MlnxExtPortInfo().Set(MlnxExtPortInfo::kLinkSpeedActive, 1);
  EXPECT_EQ(ToString(*ActiveRate(port, port, fdr10)), "2xFDR10");
  port.Set(PortInfo::kCapabilityMask, 0xC000);
  EXPECT_EQ(ToString(*ActiveRate(port, port)), "2xNDR");
  port.Set(PortInfo::kCapabilityMask2, 0x0800);
  EXPECT_EQ(ToString(*ActiveRate(port, port)), "2xXDR");
  EXPECT_EQ(ActiveRate(PortInfo(), PortInfo()), std::nullopt);
}

TEST(Link, ParsesNamesAndKnowsNominalRates) {
  EXPECT_EQ(Gbps(*ParseLinkRate("1xSDR")), 2.5);
  EXPECT_EQ(Gbps(*ParseLinkRate("4xFDR")), 56);
  EXPECT_EQ(Gbps(*ParseLinkRate("4Xxdr")), 800);
  EXPECT_EQ(ParseLinkRate("3xSDR"), std::nullopt);
  EXPECT_EQ(ParseLinkRate("4x???"), std::nullopt);
}

TEST(Rules, TheAnswerToAnUnclaimedRequestIsNeverAnsweredInTurn) {
  for (int management_class = 0; management_class < 256; ++management_class) {
    Packet packet;
    packet.Set(Header::kClass, static_cast<ManagementClass>(management_class))
        .Set(Header::kMethod, Method::kGet)
        .Set(Header::kModifier, 1);
    EXPECT_TRUE(internal::MakeUnclaimedResponse(packet.bytes));
    EXPECT_FALSE(internal::MakeUnclaimedResponse(packet.bytes)) << management_class;
  }
}

}  // namespace
}  // namespace madrigal
