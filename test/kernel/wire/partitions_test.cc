// A port whose P_Key table is not just the default key, as OpenSM's partitions make it.

#include "madrigal/test/kernel/wire/cold_rig.h"

namespace madrigal::testing_support {
namespace {

constexpr const char* kLimitedHosts = "Default=0x7fff : ALL=limited, ALL_SWITCHES=full, SELF=full;";

class SlowPartitions : public testing::Test {
 protected:
  void Start(const std::string& partitions, const std::string& table) {
    manager_.emplace(rig.OpenSmOnWire1(), "", partitions);
    ASSERT_TRUE(WaitFor([&] {
      return ReadPortFile("wire0", "pkeys/0") + " " + ReadPortFile("wire0", "pkeys/1") == table;
    }));
  }

  // It has wire0 and node00002 as full members, at index 0.
  std::string Blue() const {
    return fmt::format("\nBlue=0x0001, indx0 : {}=full, {}=full;", rig.GuidOf(ColdRig::kHost),
                       rig.GuidOf("node00002"));
  }

  std::string CountersOf(const std::string& node) const {
    return fmt::format("perfquery -C wire0 {} 1", rig.LidOf(node));
  }

  // The P_Key that the command's last request had on the wire. The command must succeed.
  uint16_t KeyOf(const std::string& words,
                 ManagementClass of_class = ManagementClass::kPerformance) const {
    OutputOf(Ours(words));
    return rig.Sent("wire0", of_class).back().p_key;
  }
  uint16_t KeyToSa() const {
    return KeyOf("saquery -C wire0 -c", ManagementClass::kSubnetAdministration);
  }

  const ColdRig rig;

 private:
  std::optional<KernelOpenSm> manager_;
};

TEST_F(SlowPartitions, ALimitedMemberReachesFullMembersOnly) {
  Start(kLimitedHosts, "0x7fff 0x0000");
  for (const std::string& words :
       CommandLine{"smpquery -C wire0 -D pkeys 0", "saquery -C wire0 -N", CountersOf("leaf0000")})
    EXPECT_TRUE(Agree(words));
  EXPECT_EQ(KeyToSa(), 0x7FFF);
  EXPECT_TRUE(BothFail(CountersOf("node00002") + " -t 200"));
}

TEST_F(SlowPartitions, TheDefaultPartitionIsFoundAtAnotherIndex) {
  Start("Default=0x7fff : ALL=full;" + Blue(), "0x8001 0xffff");
  EXPECT_EQ(KeyToSa(), 0xFFFF);
  EXPECT_EQ(KeyOf(CountersOf("leaf0000")), 0xFFFF);
  EXPECT_TRUE(Prints(Ours("check -C wire0"), "14 nodes, 16 cables: no fault found"));
  // The stock tool takes index 0.
  EXPECT_NE(RunToEnd(Stock(CountersOf("leaf0000") + " -t 200")).status, 0);
}

TEST_F(SlowPartitions, ALimitedMemberReadsItsOwnCountersWithAFullKey) {
  Start(kLimitedHosts + Blue(), "0x8001 0x7fff");
  EXPECT_TRUE(Agree("perfquery -C wire0"));
  EXPECT_EQ(KeyOf("perfquery -C wire0"), 0x8001);
  EXPECT_EQ(KeyOf(CountersOf("leaf0000")), 0x7FFF);
  EXPECT_EQ(KeyToSa(), 0x7FFF);
}

TEST_F(SlowPartitions, AnOptionChoosesTheEntryOfTheTable) {
  Start(kLimitedHosts + Blue(), "0x8001 0x7fff");
  EXPECT_EQ(KeyOf(CountersOf("node00002") + " -Y 0"), 0x8001);
  EXPECT_TRUE(FailsWith(Ours(CountersOf("node00002") + " -Y 1 -t 200"), "no response"));
  EXPECT_TRUE(FailsWith(Ours(CountersOf("node00002") + " -Y 2"), "no key at index 2"));
}

}  // namespace
}  // namespace madrigal::testing_support
