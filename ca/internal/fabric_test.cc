#include "madrigal/ca/fabric.h"

#include "madrigal/al/testing/status_matchers.h"

namespace madrigal {
namespace {

constexpr Guid kFirstHost{0x0002'C903'0010'0000};
constexpr Guid kFirstLeaf{0x0002'C902'0040'0000};

class Demo : public testing::Test {
 protected:
  Guid GuidAt(const Route& route) const {
    return Must(smp.Get<NodeInfo>(route)).Get(NodeInfo::kNodeGuid);
  }
  Lid LidAt(const Route& route) const { return Must(smp.Get<PortInfo>(route)).Get(PortInfo::kLid); }

  PortInfo Editable(const Route& route, uint32_t number) const {
    return Must(smp.Get<PortInfo>(route, number))
        .Set(PortInfo::kState, {})
        .Set(PortInfo::kPhysicalState, {});
  }

  Fabric fabric = Must(Fabric::Open("demo"));
  Port port = Must(fabric.OpenPort());
  SmpClient smp = Must(port.OpenSmpClient());
  // Up to the first spine and down to the last host.
  const Route far_host = Route::Directed({1, 3, 4, 2});
};

TEST_F(Demo, EveryKindOfRouteReachesTheSameNode) {
  EXPECT_EQ(GuidAt({}), kFirstHost);
  EXPECT_EQ(GuidAt(Lid{1}), kFirstHost);
  EXPECT_EQ(GuidAt(Lid{2}), kFirstLeaf);
  EXPECT_EQ(GuidAt(Route::Combined(Lid{2}, {})), kFirstLeaf);
  const Guid last_host{Raw(kFirstHost) + 14};
  EXPECT_EQ(GuidAt(far_host), last_host);
  EXPECT_EQ(GuidAt(LidAt(far_host)), last_host);
  EXPECT_EQ(GuidAt(Route::Combined(LidAt(Route::Directed({1, 3})), {4, 2})), last_host);
}

TEST_F(Demo, ADirectedRouteMayEndWithALidRoutedPart) {
  Mad request = Must(smp.NewMad(Method::kGet, NodeInfo::kId));
  request.Set(Header::kClass, ManagementClass::kSubnetDirected).Set(DirectedHeader::kHopCount, 1);
  request.Set(DirectedHeader::kSourceLid, kPermissiveLid)
      .Set(DirectedHeader::kDestinationLid, LidAt(far_host));
  request.bytes()[DirectedHeader::kInitialPathOffset + 1] = 1;
  const Mad response = Must(smp.Request(std::move(request), Address{.lid = kPermissiveLid}));
  EXPECT_EQ(response.As<NodeInfo>().Get(NodeInfo::kNodeGuid), GuidAt(far_host));
  EXPECT_EQ(response.Get(DirectedHeader::kHopPointer), 0);
}

TEST_F(Demo, LidRoutesFollowTheForwardingTablesAsTheyAreNow) {
  const Lid target = LidAt(far_host);
  LinearForwardingTable table = Must(smp.Get<LinearForwardingTable>(Lid{2}));
  table.Put(Raw(target), 2);
  ASSERT_OK(smp.Set(Lid{2}, 0, table));
  EXPECT_ERROR(smp.Get<NodeInfo>(target), kDeadlineExceeded, "no response from LID");
  EXPECT_OK(smp.Get<NodeInfo>(far_host));
}

TEST_F(Demo, RoutesThatLeadNowhereTimeOutInVirtualTime) {
  EXPECT_ERROR(smp.Get<NodeInfo>(Route::Directed({1, 9})), kDeadlineExceeded,
               "directed route 0,1,9");
  EXPECT_ERROR(smp.Get<NodeInfo>(Route::Directed({1, 2, 1})), kDeadlineExceeded);
  EXPECT_ERROR(smp.Get<NodeInfo>(Lid{999}), kDeadlineExceeded);
}

TEST_F(Demo, AProtectedPortAnswersOnlyItsKey) {
  ASSERT_OK(smp.Set(
      Lid{2}, 0, Editable(Lid{2}, 0).Set(PortInfo::kMKey, 77).Set(PortInfo::kMKeyProtectBits, 2)));
  EXPECT_ERROR(smp.Get<NodeInfo>(Lid{2}), kDeadlineExceeded);
  const MKeys keys =
      Must(MKeys::Load(WriteTestFile("guid2mkey", ToString(kFirstLeaf) + " 0x4d\n")));
  EXPECT_EQ(
      Must(Must(port.OpenSmpClient({keys})).Get<PortInfo>(Lid{2})).Get(PortInfo::kMKeyViolations),
      4);
}

TEST_F(Demo, ARemoteSetInvalidatesTheLocalCache) {
  PKeyTable table = Must(smp.Get<PKeyTable>({}));
  table.Put(1, 0x8123);
  const Port other = Must(fabric.OpenPort({}, "node00003 mlx5_0"));
  ASSERT_OK(Must(other.OpenSmpClient()).Set(Lid{1}, 0, table));
  EXPECT_EQ(Must(smp.Get<PKeyTable>({})).At(1), 0x8123);
  EXPECT_EQ(Must(port.Query()).p_keys.at(1), 0x8123);
}

TEST_F(Demo, ALinkRetrainsAtTheWidthThatIsEnabled) {
  ASSERT_OK(smp.Set(Lid{2}, 2,
                    Editable(Lid{2}, 2)
                        .Set(PortInfo::kLinkWidthEnabled, 1)
                        .Set(PortInfo::kState, PortState::kDown)));
  EXPECT_EQ(Must(smp.Get<PortInfo>(Route::Directed({1, 2}))).Get(PortInfo::kLinkWidthActive), 1);
}

TEST_F(Demo, TheManagerAnswersSmInfoAndOtherNodesRefuseIt) {
  EXPECT_EQ(Must(smp.Get<SmInfo>(Must(port.Query()).sm_lid)).Get(SmInfo::kState), SmState::kMaster);
  EXPECT_EQ(ResponseStatus(smp.Get<SmInfo>(far_host).status()), MadStatus::kBadAttribute);
}

TEST_F(Demo, ACallerCanSitOnASwitch) {
  const Port on_switch = Must(fabric.OpenPort({}, ToString(kFirstLeaf)));
  smp = Must(on_switch.OpenSmpClient());
  EXPECT_EQ(on_switch.number(), 0);
  EXPECT_EQ(GuidAt(Route::Directed({1})), kFirstHost);
  EXPECT_EQ(GuidAt(Lid{1}), kFirstHost);
}

TEST_F(Demo, APortKeepsItsFabricGoing) {
  port = Must(Must(Fabric::Open("sim:fat-tree:6:2", {.own_thread = true})).OpenPort());
  EXPECT_EQ(Must(Must(port.OpenSmpClient()).Get<NodeInfo>(Lid{2})).Get(NodeInfo::kPortCount), 6);
}

TEST_F(Demo, BadNamesSayWhatWouldDo) {
  EXPECT_ERROR(Fabric::Open("dmeo"), kInvalidArgument, "use rdma, demo");
  EXPECT_ERROR(Fabric::Open("sim:fat-tree:36"), kInvalidArgument, "2 or 3 levels");
  EXPECT_ERROR(Fabric::Open("sim:/no/file"), kNotFound, "/no/file");
  EXPECT_ERROR(Fabric::Open("demo", {.faults = {.loss_percent = 101}}), kInvalidArgument,
               "percent");
  EXPECT_ERROR(Fabric::Open("rdma", {.faults = {.loss_percent = 1}}), kInvalidArgument, "embedded");
  EXPECT_ERROR(fabric.OpenPort({}, "nobody"), kNotFound, "'nobody'");
  EXPECT_OK(fabric.OpenPort({.ca_name = "mlx5_0"}));
  EXPECT_ERROR(fabric.OpenPort({.ca_name = "mlx5_9"}), kNotFound, "there is sim0");
  EXPECT_ERROR(fabric.OpenPort({.port = 2}), kNotFound, "port 2");
}

TEST(Faults, ASeedFixesTheWholeRun) {
  const auto run = [](uint64_t seed) {
    const Fabric fabric = Must(Fabric::Open("demo", {.faults = {30, 10, 50}, .seed = seed}));
    const Port port = Must(fabric.OpenPort());
    const SmpClient smp = Must(port.OpenSmpClient());
    std::vector<Instant> times(50);
    for (Instant& time : times)
      time = smp.Get<NodeInfo>(Lid{9}).ok() ? fabric.loop().now() : Instant();
    return times;
  };
  EXPECT_EQ(run(1), run(1));
  EXPECT_NE(run(1), run(2));
}

}  // namespace
}  // namespace madrigal
