#include "madrigal/smi/directed/hop_rules.h"

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/mad/wire/header.h"

namespace madrigal::internal {
namespace {

using Action = Hop::Action;

HopNode Host(PortNumber port) { return {false, port}; }
HopNode Switch(PortNumber port) { return {true, port}; }

Packet Smp(const std::vector<PortNumber>& path, uint8_t pointer = 0) {
  Packet smp;
  smp.bytes[6] = pointer;
  smp.bytes[7] = static_cast<uint8_t>(path.size());
  std::fill_n(&smp.bytes[32], 4, 0xFF);
  std::ranges::copy(path, &smp.bytes[129]);
  return smp;
}

TEST(HopRules, ARequestRecordsTheWayThatItsResponseTakesBack) {
  Packet smp = Smp({1, 7});
  EXPECT_EQ(ApplySendRule(smp.bytes, Host(1)).port, 1);
  EXPECT_EQ(ApplyReceiveRule(smp.bytes, Switch(3)).port, 7);
  EXPECT_EQ(ApplyReceiveRule(smp.bytes, Host(2)).action, Action::kDeliver);
  EXPECT_EQ(smp.bytes[6], 3);
  EXPECT_EQ(smp.bytes[193], 3);
  EXPECT_EQ(smp.bytes[194], 2);

  smp.Set(DirectedHeader::kReturning, true);
  EXPECT_EQ(ApplySendRule(smp.bytes, Host(2)).port, 2);
  EXPECT_EQ(ApplyReceiveRule(smp.bytes, Switch(7)).port, 3);
  EXPECT_EQ(ApplyReceiveRule(smp.bytes, Host(1)).action, Action::kDeliver);
  EXPECT_EQ(ApplyReceiveRule(smp.bytes, Host(1)).action, Action::kDeliver);
  EXPECT_EQ(smp.bytes[6], 0);
}

TEST(HopRules, ZeroHopsIsLocalBothWays) {
  Packet smp = Smp({});
  EXPECT_EQ(ApplySendRule(smp.bytes, Host(1)).action, Action::kDeliver);
  EXPECT_EQ(smp.bytes[6], 1);
  smp.Set(DirectedHeader::kReturning, true);
  EXPECT_EQ(ApplySendRule(smp.bytes, Host(1)).action, Action::kDeliver);
  EXPECT_EQ(smp.bytes[6], 0);
}

TEST(HopRules, OnlyASwitchCarriesOnByLid) {
  Packet at_switch = Smp({1}, 1).Set(DirectedHeader::kDestinationLid, Lid{9});
  Packet at_host = at_switch;
  EXPECT_EQ(ApplyReceiveRule(at_switch.bytes, Switch(1)).lid, Lid{9});
  EXPECT_EQ(ApplyReceiveRule(at_host.bytes, Host(1)).action, Action::kDiscard);
  EXPECT_TRUE(StartsByLid(at_switch.Set(DirectedHeader::kReturning, true).bytes));
}

TEST(HopRules, DiscardsEveryOtherCaseAndSaysWhy) {
  const auto sent = [](Packet smp) { return ApplySendRule(smp.bytes, Host(1)).reason; };
  const auto received = [](Packet smp) { return ApplyReceiveRule(smp.bytes, Host(1)).reason; };
  EXPECT_TRUE(Contains(sent(Smp({2})), "first hop"));
  EXPECT_TRUE(Contains(sent(Smp({1, 2}, 1)), "hop pointer"));
  EXPECT_TRUE(Contains(sent(Smp({}).Set(DirectedHeader::kHopCount, 64)), "63 hops"));
  EXPECT_TRUE(Contains(received(Smp({1, 2}, 1)), "not a switch"));
  EXPECT_TRUE(Contains(received(Smp({1}, 0)), "outside"));
  EXPECT_TRUE(Contains(received(Smp({1}, 200)), "outside"));
}

}  // namespace
}  // namespace madrigal::internal
