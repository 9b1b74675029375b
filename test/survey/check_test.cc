// Each kind of fault, planted in an embedded fabric.

#include "madrigal/smi/subnet/sweep/route_walk.h"
#include "madrigal/test/survey/check_fixture.h"

namespace madrigal::testing_support {
namespace {

class CheckOfThreeLevels : public Check {
 protected:
  CheckOfThreeLevels() : Check("sim:fat-tree:8:3") {}
};

TEST_F(CheckOfThreeLevels, AHealthyTreeHasNoFindingAndGetsNoSet) {
  int sets = 0;
  net.tap = [&](Packet& mad) {
    sets += mad.Get(Header::kMethod) == Method::kSet ? 1 : 0;
    return true;
  };
  EXPECT_EQ(Findings(), "");
  EXPECT_EQ(sets, 0);
}

TEST_F(Check, ANarrowLinkAndASlowOne) {
  ASSERT_OK(net.simulation.SetLinkWidth("leaf0001", 3, LinkWidth::k1x));
  ASSERT_OK(net.simulation.SetLinkSpeed("node00006", 1, LinkSpeed::kFdr10));
  net.Settle();
  EXPECT_EQ(Findings(),
            "error link_rate: the link runs at 1xEDR, but both ends support 4xEDR @ leaf0001 3 - "
            "spine0000 2\n"
            "error link_rate: the link runs at 4xFDR10, but both ends support 4xEDR @ leaf0003 1 - "
            "node00006 1\n");
}

TEST_F(Check, ALinkThatIsSetNarrowIsOnlyAWarning) {
  Alter<PortInfo>("leaf0002", 1, [](PortInfo& info) { info.Set(PortInfo::kLinkWidthEnabled, 1); });
  ASSERT_OK(net.simulation.SetLinkUp("leaf0002", 1, false));
  ASSERT_OK(net.simulation.SetLinkUp("leaf0002", 1, true));
  net.Settle();
  EXPECT_EQ(Findings(),
            "warning link_rate: the link runs at 1xEDR, but both ends support 4xEDR; that is not "
            "enabled on both @ leaf0002 1 - node00004 1\n");
}

class CheckOfFdr10 : public Check {
 protected:
  CheckOfFdr10()
      : Check("sim:" + WriteTestFile("fdr10", R"(devid=0xc738
Switch 2 "sw"
[1] "a"[1] # "a" lid 0 4xFDR10
devid=0x1003
Ca 1 "a"
)")) {}
};

TEST_F(CheckOfFdr10, ALinkAtQdrIsOnlyAWarningIfAnEndHasFdr10Disabled) {
  const std::string slow = "link_rate: the link runs at 4xQDR, but both ends support 4xFDR10";
  ASSERT_OK(net.simulation.SetLinkSpeed("a", 1, LinkSpeed::kQdr));
  ASSERT_OK(net.fabric.loop().RunFor(15s));  // Until the next periodic sweep.
  EXPECT_EQ(Findings(), "error " + slow + " @ sw 1 - a 1\n");
  for (const std::string_view node : {"a", "sw"}) {
    Alter<MlnxExtPortInfo>(node, 1,
                           [](auto& info) { info.Set(MlnxExtPortInfo::kLinkSpeedEnabled, 0); });
    EXPECT_EQ(Findings(), "warning " + slow + "; that is not enabled on both @ sw 1 - a 1\n");
    Alter<MlnxExtPortInfo>(node, 1, [](auto& info) {
      info.Set(MlnxExtPortInfo::kLinkSpeedEnabled, MlnxExtPortInfo::kFdr10);
    });
  }
}

class CheckOfAnOldHost : public Check {
 protected:
  CheckOfAnOldHost()
      : Check("sim:" + WriteTestFile("old", R"(Switch 4 "sw"
[1] "a"[1] # "a" lid 0 4xEDR
[2] "b"[1] # "b" lid 0 4xFDR
[3] "c"[1] # "c" lid 0 4xEDR
[4] "d"[1] # "d" lid 0 4xQDR
Ca 1 "a"
Ca 1 "b"
Ca 1 "c"
devid=0x1003
Ca 1 "d"
)")) {}
};

TEST_F(CheckOfAnOldHost, ALinkBelowThoseToTheSameModel) {
  EXPECT_EQ(Findings(),
            "warning slower_than_neighbors: the link runs at 4xFDR, but 2 of this switch's 3 links "
            "to such nodes run at 4xEDR @ sw 2 - b 1\n");
}

TEST_F(Check, NoManagerAndAPortThatItLeftInInit) {
  ASSERT_OK(net.simulation.StopManager());
  ASSERT_OK(net.simulation.SetLinkUp("node00005", 1, false));
  ASSERT_OK(net.simulation.SetLinkUp("node00005", 1, true));
  EXPECT_EQ(Findings(),
            "error manager: there is no master subnet manager; start one (opensm)\n"
            "error port_state: the port is in Initializing, and no manager has made it Active @ "
            "leaf0002 2 - node00005 1\n");
}

TEST_F(Check, APortThatComesUpMeanwhileIsNotStuck) {
  ASSERT_OK(net.simulation.StopManager());
  ASSERT_OK(net.simulation.SetLinkUp("node00005", 1, false));
  ASSERT_OK(net.simulation.SetLinkUp("node00005", 1, true));
  ASSERT_OK(net.fabric.loop().Schedule(
      500ms, [&] { EXPECT_OK(net.simulation.MoveManager("node00001")); }));
  EXPECT_EQ(Findings(), "error manager: there is no master subnet manager; start one (opensm)\n");
}

TEST_F(Check, TwoMastersButNotAStandby) {
  const Port rival = Must(net.fabric.OpenPort({}, "node00003"));
  SmState state = SmState::kStandby;
  const MadService service = Must(rival.OpenService(
      {.management_class = ManagementClass::kSubnetDirected,
       .methods = {Method::kGet},
       .on_request = [&](const MadService& self, Mad request) {
         EXPECT_OK(self.Reply(std::move(request.Put(SmInfo().Set(SmInfo::kState, state)))));
       }}));
  const auto role = Must(
      Enter<CaObject>(rival.ca(), [](CaObject& ca) { return ca.device().TakeManagerRole(1); }));
  EXPECT_EQ(Findings(), "");
  state = SmState::kMaster;
  EXPECT_EQ(Findings(),
            "error manager: 2 subnet managers each say that they are master; do their SM_Keys "
            "differ? @ node00000 1 - leaf0000 1 @ node00003 1 - leaf0001 2\n");
}

class CheckOfTwins : public Check {
 protected:
  CheckOfTwins()
      : Check("sim:" + WriteTestFile("twins", R"(Switch 4 "sw"
[1] "a"[1]
[2] "b"[1]
[3] "c"[1]
[4] "d"[1]
Ca 1 "a"
[1](99) "sw"[1]
caguid=0x50
Ca 1 "b"
caguid=0x50
Ca 1 "c"
Ca 1 "d"
[1](99) "sw"[4]
)"),
              {.start_manager = false}) {}
};

TEST_F(CheckOfTwins, DuplicateNodeAndPortGuids) {
  const std::string findings = Findings();
  EXPECT_TRUE(Contains(
      findings,
      "error duplicate_guid: 'sw' (0x0000000000200000) port 3 leads to 'c' (0x0000000000000050) "
      "port 1, which has the GUID of another node @ sw 3 @ b 1 - sw 2\n"));
  EXPECT_TRUE(Contains(findings,
                       "error duplicate_guid: two ports have the GUID 0x0000000000000099 @ d 1 - "
                       "sw 4 @ a 1 - sw 1\n"));
}

TEST_F(Check, ADuplicateLid) {
  Alter<PortInfo>("node00006", 1, [](PortInfo& info) { info.Set(PortInfo::kLid, Lid{3}); });
  EXPECT_EQ(Findings(),
            "error duplicate_lid: two ports have LID 3 @ node00001 1 - leaf0000 2 @ node00006 1 - "
            "leaf0003 1\n");
}

TEST_F(Check, ForwardingHolesOfEachKind) {
  Forward("leaf0001", 14, LinearForwardingTable::kNoRoute);
  Forward("leaf0001", 13, LinearForwardingTable::kNoRoute);
  Forward("leaf0002", 3, 1);
  EXPECT_EQ(
      Findings(),
      "error forwarding_hole: the switch has no route to LID 13 of 'node00006 mlx5_0' "
      "(0x0002c9030010000c) and 1 more @ leaf0001 0\n"
      "error forwarding_hole: the switch sends LID 3 of 'node00001 mlx5_0' (0x0002c90300100002) to "
      "this port, which leads to another node @ leaf0002 1 - node00004 1\n");
  ASSERT_OK(net.simulation.StopManager());
  ASSERT_OK(net.simulation.SetLinkUp("leaf0003", 4, false));
  EXPECT_TRUE(Contains(Findings(), "to this port, which is down @ leaf0003 4\n"));
}

TEST_F(Check, ARouteOverALinkInInitIsAHole) {
  ASSERT_OK(net.simulation.StopManager());
  for (const bool up : {false, true}) ASSERT_OK(net.simulation.SetLinkUp("leaf0003", 4, up));
  EXPECT_TRUE(
      Contains(Findings(), "to this port, which is not Active @ leaf0003 4 - spine0001 4\n"));
}

class CheckWithSharp : public Check {
 protected:
  CheckWithSharp()
      : Check("sim:" + WriteTestFile("sharp", R"(Ca 1 "host"
[1] "leaf"[1] # lid 1 lmc 0
Switch 3 "leaf"
[2] "left"[1]
[3] "right"[1]
Switch 2 "left"
[2] "Aggregation Node"[1]
Switch 2 "right" # "right" base port 0 lid 9 lmc 0
Ca 1 "Aggregation Node"
)")) {}
};

TEST_F(CheckWithSharp, AnAggregationNodeDoesNotMakeRoutesBetweenSpinesNecessary) {
  Forward("left", 9, LinearForwardingTable::kNoRoute);
  EXPECT_EQ(Findings(), "");
}

TEST_F(Check, AForwardingLoop) {
  Forward("leaf0001", 3, 3);
  Forward("spine0000", 3, 2);
  EXPECT_EQ(Findings(),
            "error forwarding_loop: the switch sends LID 3 of 'node00001 mlx5_0' "
            "(0x0002c90300100002) round a loop through this cable @ spine0000 2 - leaf0001 3\n");
}

TEST_F(Check, ASwitchThatDoesNotKeepItsOwnLid) {
  const Lid own = map.nodes[NodeCalled(map, "leaf0001")].ports[0].lid;
  Forward("leaf0001", Raw(own), LinearForwardingTable::kNoRoute);
  EXPECT_TRUE(Contains(Findings(), fmt::format("has no route to LID {} of 'leaf0001'", Raw(own))));
}

TEST_F(Check, ARouteTooLongToFollowIsNotBlamedOnANode) {
  std::vector<PortNumber> path{1};
  while (path.size() < DirectedHeader::kHopsMax) path.insert(path.end(), {3, 1});
  RouteWalk walk(smp);
  EXPECT_OK(walk.Follow(Route::Directed(path)));
  path.push_back(3);
  EXPECT_ERROR(walk.Follow(Route::Directed(path)), kUnavailable, "only 63 hops can be followed");
}

TEST_F(Check, AMapWithNoRoutesIsRefusedAndNothingIsSent) {
  SubnetMap loaded = Must(LoadSubnetMap(WriteTestFile("saved", FormatSubnetMap(map))));
  SmpQueryService query_service = net.NewSmpService();
  PerfQueryService perf = net.NewPerfService();
  EXPECT_ERROR(CheckLive({query_service, perf, 2s}, loaded), kFailedPrecondition, "discovered map");
  absl::Status answer;
  EXPECT_OK(query_service.Run([&](SmpBatch& batch) {
    batch.Get<NodeInfo>(batch.AddTarget(RouteTo(loaded, {0, 0})), {},
                        [&](const absl::StatusOr<NodeInfo>& info) { answer = info.status(); });
  }));
  EXPECT_ERROR(answer, kFailedPrecondition, "the map has no route");
  EXPECT_EQ(query_service.counters().sent, 0U);
}

TEST_F(Check, AnMtuMismatch) {
  Alter<PortInfo>("leaf0002", 4,
                  [](PortInfo& info) { info.Set(PortInfo::kNeighborMtu, Mtu::k1024); });
  EXPECT_EQ(
      Findings(),
      "error mtu: the MTU is 1024 at this end and 4096 at the other @ leaf0002 4 - spine0001 3\n");
}

TEST_F(Check, PartitionMismatches) {
  Alter<PKeyTable>("node00002", 1, [](PKeyTable& table) { table.Put(3, 0x8005); });
  EXPECT_EQ(Findings(),
            "warning partition: the port is the only host in partition 0x0005 @ node00002 1 - "
            "leaf0001 1\n");
  Alter<PKeyTable>("node00004", 0, [](PKeyTable& table) { table.Put(1, 0x0005); });
  EXPECT_EQ(Findings(), "");
  Alter<PortInfo>("leaf0002", 1,
                  [](PortInfo& info) { info.Set(PortInfo::kPartitionEnforcementInbound, true); });
  EXPECT_EQ(Findings(),
            "error partition: the port has the P_Key 0x0005, but its switch port does not and "
            "drops such packets @ node00004 1 - leaf0002 1\n");
  Alter<PKeyTable>("node00007", 0, [](PKeyTable& table) { table.Put(0, 0); });
  EXPECT_TRUE(Contains(
      Findings(),
      "not in the default partition, so it cannot reach the subnet administrator @ node00007 1"));
}

TEST_F(Check, CountersThatRiseOrAreSaturatedButNotOldErrors) {
  using Wide = PortCountersExtended;
  ASSERT_OK(net.simulation.AddToCounter("leaf0001", 1, Wide::kReceiveErrors, 500));
  ASSERT_OK(net.simulation.AddToCounter("node00007", 1, Wide::kLinkErrorRecoveries, 300));
  ASSERT_OK(net.fabric.loop().Schedule(1s, [&] {
    EXPECT_OK(net.simulation.AddToCounter("spine0001", 2, Wide::kSymbolErrors, 12));
    EXPECT_OK(net.simulation.AddToCounter("spine0000", 1, Wide::kTransmitDiscards, 1));
    EXPECT_OK(net.simulation.AddToCounter("spine0000", 2, Wide::kTransmitWait, 999));
  }));
  EXPECT_EQ(
      Findings(),
      "error counter_rising: SymbolErrorCounter rose by 12 at this end @ spine0001 2 - leaf0001 4\n"
      "warning counter_rising: PortXmitDiscards rose by 1 at this end @ spine0000 1 - leaf0000 3\n"
      "warning counter_saturated: LinkErrorRecoveryCounter is stuck at 255 (the 64-bit counter "
      "goes on, and reads 300) at this end; a full counter shows no more until it is cleared @ "
      "node00007 1 - leaf0003 2\n");
}

TEST_F(Check, CountersThatOnlyTheSecondSampleGotAreNotPassedOver) {
  const Instant until = net.fabric.loop().now() + 4s;
  net.tap = [&](Packet& mad) {
    return mad.Get(Header::kClass) != ManagementClass::kPerformance || mad.bytes[65] != 4 ||
           net.fabric.loop().now() > until;
  };
  EXPECT_TRUE(Contains(Findings(), "warning no_answer: the node's counters cannot be read"));
}

TEST_F(Check, ANodeThatDoesNotAnswer) {
  ASSERT_OK(net.simulation.SetSilent("node00003", true));
  EXPECT_EQ(Findings(),
            "error no_answer: the node beyond 'leaf0001' (0x0002c90200400001) port 2 does not "
            "answer @ leaf0001 2\n");
}

}  // namespace
}  // namespace madrigal::testing_support
