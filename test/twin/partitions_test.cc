// Who can talk to whom on an embedded fabric with partitions.

#include "madrigal/test/samples/samples.h"
#include "madrigal/test/support/sa_helpers.h"

namespace madrigal::testing_support {
namespace {

// In the sample every host but the manager's is a limited member of the default partition. Hosts 1
// and 2 are full members of 0x10, and host 3 is a limited one.
class Partitions : public testing::Test {
 protected:
  Port PortOf(uint64_t host) const {
    return open_ports.emplace_back(Must(fabric.OpenPort({}, Host(host))));
  }
  Lid LidOf(uint64_t host) const { return Must(PortOf(host).Query()).lid; }
  absl::Status Ask(uint64_t from, uint64_t to, uint16_t p_key) const {
    const PerfClient perf = Must(PortOf(from).OpenPerfClient());
    return perf.Get<PortCounters>({.lid = LidOf(to), .p_key = p_key}, 1, {.retries = 0}).status();
  }
  std::vector<Trap> TrapsDuring(const std::function<void()>& action) const {
    std::vector<Trap> traps;
    const SaRegistration subscription =
        Must(Must(PortOf(0).OpenSaClient()).Subscribe(Trap::kAll, [&](const Notice& notice) {
          traps.push_back(notice.Get(Notice::kTrap));
        }));
    EXPECT_OK(subscription.Wait());
    action();
    EXPECT_OK(fabric.loop().RunFor(1s));
    return traps;
  }
  PortCounters CountersOf(Lid lid, PortNumber number) const {
    return Must(Must(PortOf(0).OpenPerfClient()).Get<PortCounters>({.lid = lid}, number));
  }

  const Fabric fabric =
      Must(Fabric::Open("demo", {.partitions_file = SamplePath("partitions/partitions.conf")}));
  mutable std::vector<Port> open_ports;  // A client goes with its port.
  const SmpClient smp = Must(PortOf(0).OpenSmpClient());
};

TEST_F(Partitions, AFullMemberTalksToAnyMemberAndAPortSendsOnlyWithAKeyThatItHolds) {
  EXPECT_OK(Ask(1, 2, 0x8010));
  EXPECT_OK(Ask(1, 3, 0x8010));
  EXPECT_OK(Ask(3, 1, 0x0010));
  EXPECT_OK(Ask(5, 0, 0x7FFF));
  EXPECT_FALSE(Ask(5, 1, 0x8010).ok());
  EXPECT_EQ(CountersOf(LidOf(1), 1).Get(PortCounters::kReceiveConstraintErrors), 0);
}

TEST_F(Partitions, TheDestinationDropsWhatOneLimitedMemberSendsToAnother) {
  EXPECT_EQ(TrapsDuring([&] { EXPECT_ERROR(Ask(5, 6, 0x7FFF), kDeadlineExceeded); }),
            std::vector{Trap::kBadPKey});
  EXPECT_EQ(Must(smp.Get<PortInfo>(LidOf(6))).Get(PortInfo::kPKeyViolations), 1);
  EXPECT_EQ(CountersOf(LidOf(6), 1).Get(PortCounters::kReceiveConstraintErrors), 1);
}

TEST_F(Partitions, ASwitchDropsWhatIsForAHostOutsideThePartition) {
  EXPECT_EQ(TrapsDuring([&] { EXPECT_ERROR(Ask(1, 0, 0x8010), kDeadlineExceeded); }),
            std::vector{Trap::kBadPKeyAtSwitch});
  EXPECT_EQ(CountersOf(Lid{2}, 1).Get(PortCounters::kTransmitConstraintErrors), 1);
  EXPECT_EQ(CountersOf(LidOf(0), 1).Get(PortCounters::kReceiveConstraintErrors), 0);
}

TEST_F(Partitions, APortThatGuardedAHostCarriesEveryPartitionOnceItLeadsToASwitch) {
  const Simulation simulation = Must(fabric.OpenSimulation());
  for (const char* leaf : {"leaf0000", "leaf0003"}) ASSERT_OK(simulation.RemoveCable(leaf, 2));
  ASSERT_OK(simulation.ConnectCable("leaf0000", 2, "leaf0003", 2));
  ASSERT_OK(fabric.loop().RunFor(1s));
  EXPECT_TRUE(Must(smp.Get<PortInfo>(Lid{2}, 1)).Get(PortInfo::kPartitionEnforcementInbound));
  EXPECT_FALSE(Must(smp.Get<PortInfo>(Lid{2}, 2)).Get(PortInfo::kPartitionEnforcementInbound));
}

TEST_F(Partitions, TheSaTellsAPortOnlyOfThoseThatItCanTalkTo) {
  const SaClient sa = Must(PortOf(5).OpenSaClient());
  // Itself, the manager's host and six switches, which have eight cables among them.
  EXPECT_EQ(Must(sa.GetTable<NodeRecord>()).size(), 8U);
  EXPECT_EQ(Must(sa.GetTable<LinkRecord>()).size(), 2U * (8 + 2));
  EXPECT_EQ(Must(Must(PortOf(0).OpenSaClient()).GetTable<NodeRecord>()).size(), 14U);
}

}  // namespace
}  // namespace madrigal::testing_support
