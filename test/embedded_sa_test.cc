// The SA client against the embedded fabric's manager.

#include "madrigal/test/support/sa_helpers.h"

namespace madrigal::testing_support {
namespace {

class EmbeddedSa : public testing::Test {
 protected:
  void Run(Duration duration) { ASSERT_OK(fabric.loop().RunFor(duration)); }

  Fabric fabric = Must(Fabric::Open("demo"));
  Simulation simulation = Must(fabric.OpenSimulation());
  std::vector<int> traps;
  Port port = Must(fabric.OpenPort({}, Host(2)));
  const PortAttributes own = Must(port.Query());
  SaClient sa = Must(port.OpenSaClient());
  const Guid last_host{0x0002'C903'0010'000F};
};

TEST_F(EmbeddedSa, HasARecordForEachThing) {
  EXPECT_EQ(Must(sa.GetTable<NodeRecord>()).size(), 14U);
  EXPECT_EQ(Must(sa.GetTable<PortInfoRecord>()).size(), 8U + 6 * 5);
  EXPECT_EQ(Must(sa.GetTable<LinkRecord>()).size(), 2U * 16);
  EXPECT_EQ(Must(sa.GetTable<SwitchInfoRecord>()).size(), 6U);
  EXPECT_EQ(Must(sa.GetTable<PathRecord>()).size(), 14U * 14);
  EXPECT_EQ(Must(sa.GetTable<ServiceRecord>()).size(), 0U);
  EXPECT_EQ(Must(sa.Get(SaQuery<SmInfoRecord>())).Get(SmInfoRecord::kLid), own.sm_lid);
  const auto switches =
      SaQuery<NodeRecord>().Where(NodeRecord::kNodeInfo, NodeInfo::kNodeType, NodeType::kSwitch);
  EXPECT_EQ(Must(sa.GetTable(switches)).size(), 6U);
  EXPECT_EQ(ResponseStatus(sa.Get(switches).status()), MadStatus::kSaTooManyRecords);
  EXPECT_ERROR(sa.Get(SaQuery<NodeRecord>().Where(NodeRecord::kLid, Lid{99})), kNotFound,
               "no record matches");
}

TEST_F(EmbeddedSa, APathHasItsNarrowestLinksLimitsOrWhatIsSelectedBelowThem) {
  const PathRecord path = Must(sa.FindPath(last_host));
  EXPECT_EQ(std::tuple(path.Get(PathRecord::kMtu), path.Get(PathRecord::kRate)),
            std::tuple(Mtu::k4096, 16));
  EXPECT_EQ(
      Must(Must(port.OpenSmpClient()).Get<NodeInfo>(AddressOf(path).lid)).Get(NodeInfo::kPortGuid),
      last_host);
  auto query = SaQuery<PathRecord>()
                   .Where(PathRecord::kSourceLid, Lid{1})
                   .Where(PathRecord::kDestinationLid, own.lid)
                   .Where(PathRecord::kRate, 7);
  EXPECT_EQ(Must(sa.Get(query.Where(PathRecord::kRateSelector, Selector::kLessThan)))
                .Get(PathRecord::kRate),
            4);  // 30 below 40.
  EXPECT_ERROR(sa.Get(query.Where(PathRecord::kRate, 16)
                          .Where(PathRecord::kRateSelector, Selector::kGreaterThan)),
               kNotFound);
}

TEST_F(EmbeddedSa, JoiningNeedsTheGroupOrEnoughToCreateIt) {
  const auto bare = SaQuery<McMemberRecord>().Where(McMemberRecord::kMgid, GroupGid(1));
  const Port other = Must(fabric.OpenPort({}, Host(7)));
  const Membership early = Must(Must(other.OpenSaClient()).Join(bare));
  EXPECT_EQ(ResponseStatus(early.Wait()), MadStatus::kSaTooFewComponents);
  Membership creator = Must(sa.Join(GroupQuery(1)));
  ASSERT_OK(creator.Wait());
  Run(2s);
  EXPECT_EQ(Must(early.Query()).Get(McMemberRecord::kQKey), kGroupQKey);
  EXPECT_ERROR(sa.Join(GroupQuery(1).Where(McMemberRecord::kQKey, 9)), kInvalidArgument,
               "another Q_Key");

  // Having seen the group, a member can bring it back alone.
  creator = {};
  ASSERT_OK(simulation.MoveManager(Host(1)));
  Run(2s);
  EXPECT_EQ(GroupsAtSa(sa, Must(other.Query()).gid()), std::vector<uint64_t>{1});
}

TEST_F(EmbeddedSa, AServiceOutlastsItsLeaseOnlyWhileItIsRenewed) {
  const SaRegistration service = Must(
      sa.Register(ServiceRecord().Set(ServiceRecord::kServiceId, 7).Set(ServiceRecord::kLease, 4)));
  const Port manager = Must(fabric.OpenPort());
  const SaClient beside_the_sa = Must(manager.OpenSaClient());
  Run(1min);
  EXPECT_EQ(ServicesAtSa(beside_the_sa, own.gid()).size(), 1U);
  ASSERT_OK(simulation.SetFaults({.loss_percent = 100}));
  Run(4s);
  ASSERT_OK(simulation.SetFaults({}));
  EXPECT_EQ(ServicesAtSa(beside_the_sa, own.gid()).size(), 0U);
}

TEST_F(EmbeddedSa, ComesBackWithTheAdapterThatItRanOn) {
  ASSERT_OK(simulation.SetAdapterPresent(Host(0), false));
  EXPECT_FALSE(sa.GetTable<NodeRecord>().ok());
  ASSERT_OK(simulation.SetAdapterPresent(Host(0), true));
  Run(10s);
  EXPECT_EQ(Must(sa.GetTable<NodeRecord>()).size(), 14U);
}

TEST_F(EmbeddedSa, ASubscriberHearsOfPortsAndOfTrapsWhichRepeatUntilRepressed) {
  const SaRegistration subscription = Must(sa.Subscribe(
      Trap::kAll, [&](const Notice& notice) { traps.push_back(Raw(notice.Get(Notice::kTrap))); }));
  ASSERT_OK(subscription.Wait());
  ASSERT_OK(simulation.SetFaults({.loss_percent = 100}));
  ASSERT_OK(simulation.SetLinkUp(Host(7), 1, false));
  Run(2500ms);
  ASSERT_OK(simulation.SetFaults({}));
  Run(1min);
  ASSERT_OK(simulation.SetLinkUp(Host(7), 1, true));
  Run(1min);
  EXPECT_EQ(traps, (std::vector{128, 65, 128, 64}));
  EXPECT_EQ(Must(sa.GetTable<InformInfoRecord>()).size(), 1U);
}

TEST_F(EmbeddedSa, AWrongMKeyRaisesItsTrap) {
  const SaRegistration subscription = Must(sa.Subscribe(Trap::kBadMKey, [&](const Notice& notice) {
    traps.push_back(Raw(notice.Get(Notice::kViolatorLid)));
  }));
  const SmpClient smp = Must(port.OpenSmpClient({.send = {.retries = 0}}));
  PortInfo info =
      Must(smp.Get<PortInfo>(Lid{2})).Set(PortInfo::kState, {}).Set(PortInfo::kPhysicalState, {});
  ASSERT_OK(smp.Set(Lid{2}, 0, info.Set(PortInfo::kMKey, 5).Set(PortInfo::kMKeyProtectBits, 2)));
  EXPECT_ERROR(smp.Get<NodeInfo>(Lid{2}), kDeadlineExceeded);
  Run(1min);
  EXPECT_EQ(traps, std::vector<int>{Raw(own.lid)});
}

TEST_F(EmbeddedSa, TheManagerRoutesAroundALinkThatGoesDown) {
  const SmpClient smp = Must(port.OpenSmpClient({.send = {.retries = 0}}));
  ASSERT_OK(simulation.SetLinkUp("leaf0001", 3, false));
  Run(10s);
  for (uint16_t lid = 1; lid <= 14; ++lid) EXPECT_OK(smp.Get<NodeInfo>(Lid{lid}));
  EXPECT_EQ(Must(sa.GetTable<LinkRecord>()).size(), 2U * 15);
}

TEST_F(EmbeddedSa, RemovalEndsPendingWorkAndTheAdapterCanReturn) {
  ASSERT_OK(simulation.SetFaults({.loss_percent = 100}));
  absl::Status ended;
  ASSERT_OK(sa.GetTable(SaQuery<NodeRecord>(), [&](const auto& table) { ended = table.status(); }));
  const Membership membership = Must(sa.Join(GroupQuery(1)));
  ASSERT_OK(simulation.SetAdapterPresent(Host(2), false));
  Run(0s);
  EXPECT_ERROR(ended, kUnavailable, "adapter sim0 was removed");
  EXPECT_ERROR(membership.Wait(), kUnavailable, "removed");
  EXPECT_ERROR(Port::Open(port.al()), kNotFound);
  ASSERT_OK(simulation.SetFaults({}));
  ASSERT_OK(simulation.SetAdapterPresent(Host(2), true));
  Run(2s);
  EXPECT_OK(Must(Must(Port::Open(port.al())).OpenSaClient()).FindPath(last_host));
}

TEST_F(EmbeddedSa, BadNamesAndPortsAreRefused) {
  EXPECT_ERROR(simulation.SetLinkUp("leaf0001", 9, false), kNotFound, "has no port 9");
  EXPECT_ERROR(simulation.MoveManager("nobody"), kNotFound);
  EXPECT_ERROR(sa.Join({}), kInvalidArgument, "MGID");
  EXPECT_ERROR(Must(Fabric::Open("rdma")).OpenSimulation(), kInvalidArgument, "embedded");
}

}  // namespace
}  // namespace madrigal::testing_support
