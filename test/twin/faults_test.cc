// The faults of one cable, node or agent, in virtual time.

#include <set>

#include "madrigal/test/support/sa_helpers.h"

namespace madrigal::testing_support {
namespace {

using Wide = PortCountersExtended;

// On `demo`, the first leaf has LID 2, hosts 0 and 1 on its ports 1 and 2, and two uplinks.
class Faults : public testing::Test {
 protected:
  void Run(Duration time = 1s) const { ASSERT_OK(fabric.loop().RunFor(time)); }
  Address AgentOf(uint64_t host) const {
    return {.lid = Must(Must(fabric.OpenPort({}, Host(host))).Query()).lid};
  }
  Wide LeafCounters(PortNumber number) const { return Must(perf.Get<Wide>(kLeaf, number)); }
  std::string NeighborOfLeaf(PortNumber number) const {
    const auto text = smp.Get<NodeDescription>(Route::Directed({1, number}));
    return text.ok() ? std::string(text->Get(NodeDescription::kText)) : "";
  }

  static constexpr Address kLeaf{.lid = Lid{2}};
  const Fabric fabric = Must(Fabric::Open("demo"));
  const Simulation simulation = Must(fabric.OpenSimulation());
  const Port port = Must(fabric.OpenPort());
  const SmpClient smp = Must(port.OpenSmpClient({.send = {.retries = 0}}));
  const PerfClient perf = Must(port.OpenPerfClient());
};

TEST_F(Faults, AFlakyCableLosesOnlyItsOwnPacketsAndCountsAndTrapsThem) {
  std::set<Trap> traps;
  const SaRegistration subscription =
      Must(Must(port.OpenSaClient()).Subscribe(Trap::kAll, [&](const Notice& notice) {
        traps.insert(notice.Get(Notice::kTrap));
      }));
  ASSERT_OK(subscription.Wait());
  ASSERT_OK(simulation.SetLinkLoss("leaf0000", 2, 30));
  int answers = 0;
  for (int round = 0; round < 400; ++round) {
    answers += NeighborOfLeaf(2).empty() ? 0 : 1;
    ASSERT_NE(NeighborOfLeaf(3), "");
  }
  EXPECT_NEAR(answers, 400 * 0.7 * 0.7, 40);
  // The host's own traps are lost there too.
  EXPECT_GT(LeafCounters(2).Get(Wide::kReceiveErrors), 400 * 0.7 * 0.3 - 30);
  EXPECT_GT(LeafCounters(2).Get(Wide::kSymbolErrors), 0U);
  EXPECT_EQ(LeafCounters(3).Get(Wide::kSymbolErrors), 0U);
  EXPECT_EQ(traps, (std::set{Trap::kLocalLinkIntegrity, Trap::kExcessiveBufferOverrun}));
  ASSERT_OK(simulation.SetLinkLoss(Host(1), 1, 0));
  for (int round = 0; round < 20; ++round) EXPECT_EQ(NeighborOfLeaf(2), Host(1));
}

TEST_F(Faults, ANodeLosesOneAttributeAndGivesTheOthers) {
  ASSERT_OK(simulation.SetAttributeLoss("leaf0000", ManagementClass::kSubnetDirected, PortInfo::kId,
                                        100));
  EXPECT_ERROR(smp.Get<PortInfo>(Lid{2}), kDeadlineExceeded);
  EXPECT_ERROR(smp.Get<PortInfo>(Route::Directed({1})), kDeadlineExceeded);
  EXPECT_OK(smp.Get<NodeInfo>(Lid{2}));
  EXPECT_OK(smp.Get<PortInfo>(AgentOf(1).lid));
}

TEST_F(Faults, TwoHostsSwapTheirCablesAndKeepTheirLidsAndRates) {
  const Lid moved = AgentOf(2).lid;
  ASSERT_OK(simulation.SetLinkWidth(Host(2), 1, LinkWidth::k1x));
  EXPECT_ERROR(simulation.MoveCable("leaf0001", 1, "leaf0000", 2), kFailedPrecondition,
               "has a cable");
  ASSERT_OK(simulation.RemoveCable(Host(1), 1));
  EXPECT_ERROR(simulation.SetLinkUp(Host(1), 1, true), kNotFound, "has no cable");
  ASSERT_OK(simulation.MoveCable("leaf0001", 1, "leaf0000", 2));
  ASSERT_OK(simulation.ConnectCable(Host(1), 1, "leaf0001", 1));
  Run();
  EXPECT_EQ(NeighborOfLeaf(2), Host(2));
  EXPECT_EQ(Must(smp.Get<PortInfo>(moved)).Get(PortInfo::kLinkWidthActive), 1);
  EXPECT_EQ(Must(smp.Get<NodeDescription>(AgentOf(1).lid)).Get(NodeDescription::kText), Host(1));
}

TEST_F(Faults, TwoNodesCanShareALidOrAGuid) {
  ASSERT_OK(simulation.SetLid(Host(1), Lid{14}));
  EXPECT_EQ(Must(smp.Get<PortInfo>(Route::Directed({1, 2}))).Get(PortInfo::kLid), Lid{14});
  const Guid taken = Must(smp.Get<NodeInfo>(Lid{14})).Get(NodeInfo::kNodeGuid);
  ASSERT_OK(simulation.SetGuid(Host(1), taken));
  const SubnetMap map = Must(port.Discover());
  ASSERT_EQ(map.gaps.size(), 1U);
  EXPECT_EQ(map.gaps[0].kind, SubnetGap::Kind::kDuplicateGuid);
  EXPECT_ERROR(simulation.SetGuid(Host(1), Guid{0}), kInvalidArgument);
  EXPECT_ERROR(simulation.SetLid(Host(1), Lid{0xC000}), kInvalidArgument);
}

TEST_F(Faults, ALoadMovesTheCountersAtItsShareOfTheRate) {
  ASSERT_OK(simulation.SetLinkLoad("leaf0000", 3, {.percent = 40, .wait_percent = 10}));
  Run(10s);
  // 4x EDR carries 100 Gb/s, and both counters are in units of four bytes.
  constexpr double kWordsInTenSeconds = 100e9 / 32 * 10;
  const Wide counters = LeafCounters(3);
  EXPECT_NEAR(static_cast<double>(counters.Get(Wide::kTransmitData)) / kWordsInTenSeconds, 0.4,
              0.01);
  EXPECT_NEAR(static_cast<double>(counters.Get(Wide::kTransmitWait)) / kWordsInTenSeconds, 0.1,
              0.01);
  EXPECT_LT(counters.Get(Wide::kReceiveData), 10'000U);
  EXPECT_EQ(Must(perf.Get<PortCounters>(kLeaf, 3)).Get(PortCounters::kTransmitData), UINT32_MAX);
  EXPECT_ERROR(simulation.SetLinkLoad("leaf0000", 3, {101}), kInvalidArgument);
}

TEST_F(Faults, ACounterIsSetAndItsNarrowFormSaturates) {
  ASSERT_OK(simulation.SetCounter("leaf0000", 2, Wide::kSymbolErrors, 70'000));
  ASSERT_OK(simulation.SetCounter("leaf0000", 2, PortXmitDiscardDetails::kHoqLifetimeDiscards, 9));
  EXPECT_EQ(LeafCounters(2).Get(Wide::kSymbolErrors), 70'000U);
  EXPECT_EQ(Must(perf.Get<PortCounters>(kLeaf, 2)).Get(PortCounters::kSymbolErrors), UINT16_MAX);
  EXPECT_EQ(Must(perf.Get<PortXmitDiscardDetails>(kLeaf, 2))
                .Get(PortXmitDiscardDetails::kHoqLifetimeDiscards),
            9);
  ASSERT_OK(simulation.SetCounter("leaf0000", 2, Wide::kSymbolErrors, 3));
  EXPECT_EQ(Must(perf.Get<PortCounters>(kLeaf, 2)).Get(PortCounters::kSymbolErrors), 3);
}

TEST_F(Faults, EachQuirkChangesTheAgentUntilItIsTakenAway) {
  const auto with = [&](AgentQuirk quirk, auto observe) {
    const auto usual = observe();
    EXPECT_OK(simulation.SetAgentQuirk("leaf0000", quirk, true));
    const auto odd = observe();
    EXPECT_OK(simulation.SetAgentQuirk("leaf0000", quirk, false));
    EXPECT_EQ(observe(), usual);
    return std::pair(usual, odd);
  };
  ASSERT_OK(simulation.AddToCounter("leaf0000", 2, Wide::kSymbolErrors, 5));
  EXPECT_EQ(with(AgentQuirk::kLacksAllPortSelect,
                 [&] { return perf.Get<PortCounters>(kLeaf, 255).ok(); }),
            std::pair(true, false));
  EXPECT_EQ(with(AgentQuirk::kLacksExtendedCounters, [&] { return perf.Get<Wide>(kLeaf, 2).ok(); }),
            std::pair(true, false));
  EXPECT_EQ(with(AgentQuirk::kCountsLikeConnectX7,
                 [&] { return LeafCounters(2).Get(Wide::kSymbolErrors); }),
            (std::pair<uint64_t, uint64_t>(5, 0)));
  const auto answering_qp = [&] {
    return Must(perf.Request(Must(perf.NewQuery(PortCounters::kId, 2)), kLeaf)).source().qp;
  };
  const auto [usual, redirected] = with(AgentQuirk::kRedirects, answering_qp);
  EXPECT_NE(redirected, usual);
}

}  // namespace
}  // namespace madrigal::testing_support
