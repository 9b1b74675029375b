#include <random>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/mad/wire/cm.h"
#include "madrigal/mad/wire/internal/keys.h"
#include "madrigal/mad/wire/internal/rules.h"
#include "madrigal/mad/wire/link.h"
#include "madrigal/mad/wire/perf.h"
#include "madrigal/mad/wire/rmpp.h"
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
                InformInfoRecord, PortCounters, PortCountersExtended, PortRcvErrorDetails,
                PortXmitDiscardDetails>);
static_assert(kAllCovered<CmPath, CmReq, CmMra, CmRej, CmRep, CmRtu, CmDreq, CmDrep, CmSidrReq,
                          CmSidrRep, CmIpHeader>);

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

// The offsets of the bytes that BlankKeys() clears in a packet that is otherwise all ones.
std::string BlankedIn(
    ManagementClass management_class, AttributeId attribute,
    const std::function<void(Packet&)>& prepare = [](Packet&) {}) {
  Packet before;
  before.bytes.fill(0xFF);
  prepare(before.Set(Header::kClass, management_class).Set(Header::kAttribute, attribute));
  Packet after = before;
  internal::BlankKeys(after.bytes);
  std::string runs;
  for (size_t at = 1; at <= kMadSize; ++at) {
    const auto cleared = [&](size_t index) {
      return index < kMadSize && after.bytes[index] != before.bytes[index];
    };
    if (cleared(at) != cleared(at - 1))
      runs += cleared(at) ? std::to_string(at) + "-" : std::to_string(at - 1) + " ";
  }
  return runs;
}

TEST(BlankKeys, ClearsEachKeyAndNothingElse) {
  using Class = ManagementClass;
  EXPECT_EQ(BlankedIn(Class::kSubnetDirected, NodeInfo::kId), "24-31 ");
  EXPECT_EQ(BlankedIn(Class::kSubnetLidRouted, PortInfo::kId), "24-31 64-71 ");
  EXPECT_EQ(BlankedIn(Class::kSubnetLidRouted, SmInfo::kId), "24-31 72-79 ");
  const auto bad_key_trap = [](Packet& smp) {
    internal::Write(ByteSpan(smp.bytes).subspan(64), Notice::kTrap, Trap::kBadMKey);
  };
  EXPECT_EQ(BlankedIn(Class::kSubnetLidRouted, Notice::kId, bad_key_trap), "24-31 88-95 ");
  EXPECT_EQ(BlankedIn(Class::kCongestionControl, AttributeId{0x12}), "24-31 64-71 ");
  EXPECT_EQ(BlankedIn(Class::kPerformance, AttributeId{0x12}), "");
}

TEST(BlankKeys, FindsTheRecordsInALaterSegment) {
  // Records of 72 bytes have their key at 4. The second segment has bytes 200 to 399 of the table.
  const auto second = [](Packet& mad) {
    mad.Set(RmppHeader::kSegment, 2).Set(SaHeader::kAttributeOffset, 9);
  };
  EXPECT_EQ(BlankedIn(ManagementClass::kSubnetAdministration, PortInfoRecord::kId, second),
            "36-43 76-83 148-155 220-227 ");
}

}  // namespace
}  // namespace madrigal
