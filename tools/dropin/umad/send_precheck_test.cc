#include "madrigal/tools/dropin/umad/send_precheck.h"

#include <functional>

#include "madrigal/al/testing/status_matchers.h"

namespace madrigal::umad {
namespace {

// A Get that the daemon is sure to accept, until a case changes it.
struct CheckedSend {
  explicit CheckedSend(ManagementClass management_class, uint64_t tid = 1) {
    packet.Set(Header::kClass, management_class)
        .Set(Header::kMethod, Method::kGet)
        .Set(Header::kTid, tid);
    if (management_class != ManagementClass::kSubnetDirected) return;
    packet.Set(DirectedHeader::kSourceLid, kPermissiveLid)
        .Set(DirectedHeader::kDestinationLid, kPermissiveLid)
        .Set(DirectedHeader::kHopCount, 1);
    packet.bytes[DirectedHeader::kInitialPathOffset + 1] = 1;
  }
  CheckedSend(const CheckedSend&) = delete;

  Packet packet;
  remote::Send send{.to = {.lid = Lid{2}}, .p_key_index = 0, .timeout = 1s, .mad = packet.bytes};
};

TEST(SendPrecheck, AnythingThatTheDaemonMightRefuseWaits) {
  using enum ManagementClass;
  struct Case {
    const char* name;
    ManagementClass management_class;
    std::function<void(CheckedSend&)> change;
  };
  const Case cases[] = {
      {"a response", kPerformance,
       [](auto& c) { c.packet.Set(Header::kMethod, Method::kGetResponse); }},
      {"no timeout", kPerformance, [](auto& c) { c.send.timeout = {}; }},
      {"a short MAD", kPerformance, [](auto& c) { c.send.mad = c.send.mad.first(100); }},
      {"a multicast LID", kPerformance, [](auto& c) { c.send.to.lid = kFirstMulticastLid; }},
      {"another QP", kPerformance, [](auto& c) { c.send.to.qp = 7; }},
      {"another P_Key", kPerformance, [](auto& c) { c.send.p_key_index = 1; }},
      {"a global route", kPerformance, [](auto& c) { c.send.to.global.emplace(); }},
      {"an SMP on QP1", kPerformance,
       [](auto& c) { c.packet.Set(Header::kClass, kSubnetLidRouted); }},
      {"LID 0", kSubnetLidRouted, [](auto& c) { c.send.to.lid = Lid{0}; }},
      {"a combined route", kSubnetDirected,
       [](auto& c) { c.packet.Set(DirectedHeader::kSourceLid, Lid{1}); }},
      {"too many hops", kSubnetDirected,
       [](auto& c) { c.packet.Set(DirectedHeader::kHopCount, 64); }},
      {"another port", kSubnetDirected,
       [](auto& c) { c.packet.bytes[DirectedHeader::kInitialPathOffset + 1] = 2; }},
  };
  for (const Case& each : cases) {
    const QpType type = each.management_class == kPerformance ? QpType::kGsi : QpType::kSmi;
    CheckedSend checked(each.management_class);
    EXPECT_TRUE(SendPrecheck(type, 1, 8).Note(checked.send)) << each.name;
    each.change(checked);
    EXPECT_FALSE(SendPrecheck(type, 1, 8).Note(checked.send)) << each.name;
  }
}

TEST(SendPrecheck, ATidThatMayBePendingAndARequestPastTheLimitWait) {
  SendPrecheck precheck(QpType::kGsi, 1, /*pending_max=*/3);
  const auto is_sure = [&](uint64_t tid) {
    return precheck.Note(CheckedSend(ManagementClass::kPerformance, tid).send);
  };
  EXPECT_TRUE(is_sure(5));
  EXPECT_FALSE(is_sure(5));
  EXPECT_TRUE(is_sure(6));
  EXPECT_FALSE(is_sure(7));
  for (int count = 0; count < 4; ++count) precheck.NoteEnd();
  EXPECT_TRUE(is_sure(1));
}

}  // namespace
}  // namespace madrigal::umad
