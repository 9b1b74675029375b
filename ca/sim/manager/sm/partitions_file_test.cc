#include "madrigal/ca/sim/manager/sm/partitions_file.h"

#include <fmt/format.h>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/sim/manager/sm/subnet_manager.h"
#include "madrigal/ca/sim/model/fat_tree.h"

namespace madrigal::internal {
namespace {

// The keys of the second host, whose port GUID ends in 3.
std::vector<uint16_t> KeysGivenBy(std::string_view text) {
  SimSubnet subnet(Must(MakeFatTree(4, 2)));
  ApplyPartitions(Must(ParsePartitions("f", text)), subnet, {1, 1}, /*is_manager=*/false);
  std::vector<uint16_t> keys = subnet.node(1).PKeysOf(1);
  std::erase(keys, 0);
  return keys;
}

TEST(PartitionsFile, TheLastRuleForAPortDecidesAndTheDefaultPartitionIsAlwaysThere) {
  using Keys = std::vector<uint16_t>;
  EXPECT_EQ(KeysGivenBy(""), Keys{0x7FFF});
  EXPECT_TRUE(Contains(Must(ParsePartitions("f", "")).warnings.at(0), "f names no member"));
  EXPECT_EQ(KeysGivenBy("A=1 : ALL=full, 0x2c90300100003 ;"), (Keys{0x7FFF, 1}));
  EXPECT_EQ(KeysGivenBy("A=1 : 0x2c90300100003 ;\nA : ALL_CAS=full ;"), (Keys{0x7FFF, 0x8001}));
  EXPECT_EQ(KeysGivenBy("A=1 : ALL_SWITCHES, SELF ;"), Keys{0x7FFF});
  EXPECT_EQ(KeysGivenBy("A=1 : ALL; 9, indx0, defmember=full : ALL;"), (Keys{0x8009, 0x7FFF, 1}));
}

TEST(PartitionsFile, GroupsInheritTheirPartitionsFlagsAndThereIsOneForEachScope) {
  const PartitionPlan plan = Must(ParsePartitions("f", R"(A=5, ipoib, rate=7, scope=2, scope=5 :
      mgid=ff12:401b::1
      mgid=ff12:401b::2, mtu=5
      ALL;)"));
  std::vector<std::string> groups;
  for (const McMemberRecord& group : plan.groups) {
    groups.push_back(ToString(group.Get(McMemberRecord::kMgid)));
    EXPECT_EQ(group.Get(McMemberRecord::kRate), 7);
  }
  EXPECT_EQ(groups,
            (std::vector<std::string>{"ff12:401b:8005::ffff:ffff", "ff15:401b:8005::ffff:ffff",
                                      "ff12:401b:8005::1", "ff15:401b:8005::1"}));
  ASSERT_EQ(plan.warnings.size(), 1U);
  EXPECT_TRUE(
      Contains(plan.warnings[0], "f:3: an IP group must have its partition's rate and MTU"));
}

TEST(PartitionsFile, AnErrorGivesItsLineAndCause) {
  EXPECT_ERROR(ParsePartitions("f", "A=1 : ALL\nB=2 : ALL;"), kInvalidArgument,
               "f:2: 'B' is no port GUID");
  EXPECT_ERROR(ParsePartitions("f", "A=0x10000 : ALL;"), kInvalidArgument, "is not a P_Key");
  EXPECT_ERROR(ParsePartitions("f", "A=1, sl=16 : ALL;"), kInvalidArgument, "not a value for sl");
  EXPECT_ERROR(ParsePartitions("f", "A=1 : mgid=fe80::1"), kInvalidArgument, "not a multicast GID");
}

TEST(PartitionsFile, ATableThatOverflowsAndAGuidThatNoPortHasAreWarnedOf) {
  std::string text = "Lost=0x100 : 0x77;\n";
  for (int number = 1; number <= 200; ++number) text += fmt::format("{} : ALL_CAS;\n", number);
  SimSubnet subnet(Must(MakeFatTree(4, 2)));
  const std::vector<std::string> warnings =
      SubnetManager(subnet, Must(ParsePartitions("f", text))).PartitionWarnings();
  ASSERT_EQ(warnings.size(), 2U);
  EXPECT_TRUE(Contains(warnings[0], "8 ports do not have room"));
  EXPECT_TRUE(Contains(warnings[1], "1 GUID that no port has"));
  EXPECT_EQ(KeysGivenBy(text)[0], 0x7FFF);
}

}  // namespace
}  // namespace madrigal::internal
