// What an embedded fabric does to a connection, in virtual time.

#include "madrigal/test/support/sa_helpers.h"
#include "madrigal/test/verbs/rc_end.h"

namespace madrigal::testing_support {
namespace {

using Counters = PortCountersExtended;

// Hosts 0 and 1 are on leaf0000, whose ports 3 and 4 lead to the spines.
class Carrying : public testing::Test {
 protected:
  static constexpr size_t kSize = 1 << 20;
  static constexpr Duration kTimeout14 = Duration(4096 << 14);

  explicit Carrying(const FabricOptions& options = {})
      : fabric(Must(Fabric::Open("demo", options))) {}

  void Connect(const RcConnectOptions& connection = {}) {
    ASSERT_OK(writer.ConnectTo(target, connection));
    ASSERT_OK(target.ConnectTo(writer, connection));
  }
  void PostWrite(size_t size) {
    FillWithPattern(writer.At(0, size), ++pattern);
    ASSERT_OK(
        writer.qp.PostSend({0, WorkKind::kWrite, target.RemoteAt(0)}, {writer.SgeAt(0, size)}));
  }
  WorkStatus Write(size_t size) {
    PostWrite(size);
    const WorkStatus status = writer.Next().status;
    EXPECT_TRUE(status != WorkStatus::kSuccess ||
                SameBytes(target.At(0, size), writer.At(0, size)));
    return status;
  }

  // By an SMP, which also crosses a stalled link.
  Lid LeafLid() const {
    return Must(Must(writer.port.OpenSmpClient()).Get<PortInfo>(Route::Directed({1})))
        .Get(PortInfo::kLid);
  }
  uint64_t CounterOfLeaf(PortNumber port, const Field<Counters, uint64_t>& counter) const {
    const Port neighbour = Must(fabric.OpenPort({}, Host(1)));
    const PerfClient perf = Must(neighbour.OpenPerfClient());
    return Must(perf.Get<Counters>({.lid = LeafLid()}, port)).Get(counter);
  }
  PortNumber UplinkInUse() {
    EXPECT_EQ(Write(kSize), WorkStatus::kSuccess);
    return CounterOfLeaf(3, Counters::kTransmitData) > kSize / 4 ? 3 : 4;
  }
  Instant now() const { return fabric.loop().now(); }

  const Fabric fabric;
  const Simulation simulation = Must(fabric.OpenSimulation());
  RcEnd writer{Must(fabric.OpenPort({}, Host(0))), {}, kSize};
  RcEnd target{Must(fabric.OpenPort({}, Host(7))), {}, kSize};
  size_t pattern = 0;
};

TEST_F(Carrying, PacketsCountAtTheirSizeOnTheWire) {
  Connect({.mtu = Mtu::k2048});
  const auto read = [&] {
    return std::array{CounterOfLeaf(1, Counters::kReceivePackets),
                      CounterOfLeaf(1, Counters::kReceiveData)};
  };
  // Each reading sends the same SMPs through that port.
  const auto first = read();
  const auto second = read();
  EXPECT_EQ(Write(100'001), WorkStatus::kSuccess);
  const auto third = read();
  EXPECT_EQ(third[0] - 2 * second[0] + first[0], 49);
  // An LRH, a BTH and an ICRC for each, one RETH, and three bytes of padding.
  EXPECT_EQ(third[1] - 2 * second[1] + first[1], (49 * 24 + 16 + 100'004) / 4);
}

TEST_F(Carrying, AFlakyCableCausesRetransmissionAndNoCorruption) {
  Connect({.mtu = Mtu::k1024});
  ASSERT_OK(simulation.SetLinkLoss(Host(0), 1, 2));
  EXPECT_EQ(Write(kSize), WorkStatus::kSuccess);
  FillWithPattern(target.memory, 77);
  EXPECT_EQ(writer.Run({0, WorkKind::kRead, target.RemoteAt(0)}, {writer.SgeAt(0, kSize)}),
            WorkStatus::kSuccess);
  EXPECT_TRUE(SameBytes(writer.memory, target.memory));
  ASSERT_OK(simulation.SetLinkLoss(Host(0), 1, 0));
  EXPECT_GT(CounterOfLeaf(1, Counters::kReceiveErrors), 10);
  EXPECT_GT(CounterOfLeaf(1, Counters::kReceivePackets), 2 * kSize / 1024);
}

TEST_F(Carrying, APulledCableFailsAfterTheTimeThatTheQpAskedFor) {
  Connect({.ack_timeout = 14, .retries = 2});
  ASSERT_OK(simulation.SetLinkUp(Host(7), 1, false));
  const Instant start = now();
  EXPECT_EQ(Write(8), WorkStatus::kRetryExceeded);
  EXPECT_EQ(now() - start, 3 * kTimeout14);
}

TEST_F(Carrying, AQpWithNoTimeoutWaitsForEver) {
  Connect({.ack_timeout = 0});
  ASSERT_OK(simulation.SetSilent(Host(7), true));
  PostWrite(8);
  EXPECT_ERROR(writer.cq.Wait(1min), kDeadlineExceeded);
}

TEST_F(Carrying, TheManagersReroutingSavesAConnection) {
  Connect();
  const PortNumber uplink = UplinkInUse();
  ASSERT_OK(simulation.SetLinkUp("leaf0000", uplink, false));
  const Instant start = now();
  EXPECT_EQ(Write(kSize), WorkStatus::kSuccess);
  EXPECT_GE(now() - start, kTimeout14);
  EXPECT_GT(CounterOfLeaf(7 - uplink, Counters::kTransmitData), kSize / 4);
}

TEST_F(Carrying, WithNoManagerAPulledUplinkIsAsBadAsTheOnlyCable) {
  Connect();
  const PortNumber uplink = UplinkInUse();
  ASSERT_OK(simulation.StopManager());
  ASSERT_OK(simulation.SetLinkUp("leaf0000", uplink, false));
  EXPECT_EQ(Write(8), WorkStatus::kRetryExceeded);
}

TEST_F(Carrying, AStalledLinkHoldsAConnectionWithNoErrorUntilItMovesAgain) {
  Connect({.retries = 0});
  ASSERT_OK(simulation.SetLinkStalled(Host(0), 1, true));
  PostWrite(kSize);
  EXPECT_ERROR(writer.cq.Wait(10s), kDeadlineExceeded);
  EXPECT_EQ(Must(writer.port.Query()).state, PortState::kActive);
  const PerfClient perf = Must(writer.port.OpenPerfClient());
  EXPECT_ERROR(perf.Get<Counters>({.lid = LeafLid()}, 1), kDeadlineExceeded);
  ASSERT_OK(simulation.SetLinkStalled(Host(0), 1, false));
  EXPECT_EQ(writer.Next().status, WorkStatus::kSuccess);
  EXPECT_TRUE(SameBytes(writer.memory, target.memory));
  const Counters own = Must(perf.Get<Counters>({.lid = Must(writer.port.Query()).lid}, 1));
  EXPECT_GT(own.Get(Counters::kTransmitWait), 1'000'000'000);
  EXPECT_GT(own.Get(Counters::kTransmitDiscards), 0);  // The query, but none of the data.
  EXPECT_LT(own.Get(Counters::kTransmitDiscards), 10);
}

TEST_F(Carrying, ALinkDiscardsWhatIsLongerThanItsMtu) {
  const SmpClient smp = Must(writer.port.OpenSmpClient());
  for (const PortNumber uplink : {3, 4}) {
    PortInfo info = Must(smp.Get<PortInfo>(Route::Directed({1}), uplink));
    info.Set(PortInfo::kNeighborMtu, Mtu::k1024)
        .Set(PortInfo::kState, PortState::kNoChange)
        .Set(PortInfo::kPhysicalState, PhysicalState::kNoChange);
    ASSERT_OK(smp.Set(Route::Directed({1}), uplink, info));
  }
  Connect({.mtu = Mtu::k2048, .retries = 1});
  EXPECT_EQ(Write(1024), WorkStatus::kSuccess);
  EXPECT_EQ(Write(1025), WorkStatus::kRetryExceeded);
  EXPECT_EQ(
      CounterOfLeaf(3, Counters::kTransmitDiscards) + CounterOfLeaf(4, Counters::kTransmitDiscards),
      2);
}

TEST_F(Carrying, EndsThatDisagreeOnTheMtuFailAtTheFirstLongMessage) {
  ASSERT_OK(writer.ConnectTo(target, {.mtu = Mtu::k2048}));
  ASSERT_OK(target.ConnectTo(writer, {.mtu = Mtu::k1024}));
  EXPECT_EQ(Write(1024), WorkStatus::kSuccess);
  EXPECT_EQ(Write(1025), WorkStatus::kRemoteInvalidRequest);
}

TEST_F(Carrying, ARequestReachesAQpOnlyAtThatQpsOwnPort) {
  ASSERT_OK(writer.qp.Connect({.peer = {.lid = Must(Must(fabric.OpenPort({}, Host(6))).Query()).lid,
                                        .qp = target.qp.number()}}));
  ASSERT_OK(target.ConnectTo(writer));
  EXPECT_EQ(Write(8), WorkStatus::kRetryExceeded);
}

TEST_F(Carrying, TheRespondersTimerSpacesTheRetriesAfterRnr) {
  for (const auto& [code, wait] :
       {std::pair(1, 10us), {12, 640us}, {24, 40'960us}, {31, 491'520us}, {0, 655'360us}}) {
    Connect({.rnr_retries = 2, .rnr_timer = static_cast<uint8_t>(code)});
    const Instant start = now();
    EXPECT_EQ(writer.Run({}, {}), WorkStatus::kRnrRetryExceeded);
    EXPECT_EQ(now() - start, 2 * wait) << code;
    ASSERT_OK(writer.qp.Reset());
    ASSERT_OK(target.qp.Reset());
  }
}

TEST_F(Carrying, ASlowPathIsNoReasonForATimeout) {
  Connect({.ack_timeout = 1, .retries = 0});
  ASSERT_OK(simulation.SetFaults({.delay_per_hop = 1s}));
  const Instant start = now();
  EXPECT_EQ(Write(8), WorkStatus::kSuccess);
  EXPECT_EQ(now() - start, 8s);
}

TEST_F(Carrying, ARemovedAdapterTakesItsObjectsAlongAndItsPeerTimesOut) {
  Connect();
  EXPECT_EQ(Write(8), WorkStatus::kSuccess);
  PostWrite(8);
  ASSERT_OK(simulation.SetAdapterPresent(Host(7), false));
  EXPECT_EQ(writer.Next().status, WorkStatus::kRetryExceeded);
  EXPECT_ERROR(target.qp.PostReceive(0, {}), kUnavailable, "removed");
  EXPECT_ERROR(target.cq.Poll({}), kUnavailable, "removed");
}

TEST(Partitions, TwoLimitedMembersCannotTalkAndAStrangerCannotJoin) {
  const std::string file =
      WriteTestFile("partitions.conf",
                    "Default=0x7fff : ALL=full;\nStorage=0x10 : 0x0002c90300100001=full, "
                    "0x0002c90300100003, 0x0002c90300100005;\n");
  const Fabric fabric = Must(Fabric::Open("demo", {.partitions_file = file}));
  for (const auto& [host, status] :
       {std::pair(0, WorkStatus::kSuccess), {1, WorkStatus::kRetryExceeded}}) {
    RcEnd active(Must(fabric.OpenPort({}, Host(host))), {.p_key = 0x8010});
    const RcEnd passive(Must(fabric.OpenPort({}, Host(2))), {.p_key = 0x8010});
    ASSERT_OK(active.ConnectTo(passive));
    ASSERT_OK(passive.ConnectTo(active));
    EXPECT_EQ(active.Run({0, WorkKind::kWrite, passive.RemoteAt(0)}, {active.SgeAt(0, 8)}), status);
    const PortInfo info =
        Must(Must(passive.port.OpenSmpClient()).Get<PortInfo>(Route::Directed({})));
    EXPECT_EQ(info.Get(PortInfo::kPKeyViolations), host == 0 ? 0 : 8);
  }
  const RcEnd stranger(Must(fabric.OpenPort({}, Host(3))));
  EXPECT_ERROR(RcQp::Create(stranger.port.pd(), 1, {.send_cq = stranger.cq, .p_key = 0x8010}),
               kNotFound, "partition");
}

TEST(Seeds, DataTakesNothingFromTheDiceOfMads) {
  const auto losses_of_mads = [](bool with_data) {
    const Fabric fabric = Must(Fabric::Open("demo", {.faults = {.loss_percent = 20}, .seed = 5}));
    RcEnd one(Must(fabric.OpenPort({}, Host(0))));
    const RcEnd other(Must(fabric.OpenPort({}, Host(7))));
    EXPECT_OK(one.ConnectTo(other, {.mtu = Mtu::k256}));
    EXPECT_OK(other.ConnectTo(one, {.mtu = Mtu::k256}));
    if (with_data) one.Run({0, WorkKind::kWrite, other.RemoteAt(0)}, {one.SgeAt(0, 4096)});
    const SmpClient smp = Must(one.port.OpenSmpClient({.send = {.retries = 0}}));
    std::string losses(40, '.');
    for (char& mark : losses) mark = smp.Get<NodeInfo>(Route::Directed({1})).ok() ? '.' : 'x';
    return losses;
  };
  EXPECT_TRUE(Contains(losses_of_mads(false), "x"));
  EXPECT_EQ(losses_of_mads(true), losses_of_mads(false));
}

}  // namespace
}  // namespace madrigal::testing_support
