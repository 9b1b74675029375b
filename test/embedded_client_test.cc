// What a management program relies on, on the embedded fabric: pacing, forms that do not block, the
// manager's role, and long messages under loss.

#include "madrigal/test/support/sa_helpers.h"

namespace madrigal::testing_support {
namespace {

// Returns how many ports were read, and how many retries that took.
std::pair<int, uint64_t> PollEverySwitchPort(const Port& port, const PerfOptions& options) {
  const PerfClient perf = Must(port.OpenPerfClient(options));
  const std::vector<NodeRecord> switches =
      Must(Must(port.OpenSaClient())
               .GetTable(SaQuery<NodeRecord>().Where(NodeRecord::kNodeInfo, NodeInfo::kNodeType,
                                                     NodeType::kSwitch)));
  int read = 0;
  for (const NodeRecord& node : switches) {
    for (PortNumber number = 1; number <= 36; ++number) {
      EXPECT_OK(perf.Get<PortCounters>({.lid = node.Get(NodeRecord::kLid)}, number, {},
                                       [&](const auto& counters) { read += counters.ok(); }));
    }
  }
  EXPECT_OK(perf.WaitForSends());
  return {read, Must(perf.QueryCounters()).retries};
}

TEST(Pacing, ThePlainLoopLosesNothingOnAgentsThatQueueFour) {
  const Fabric fabric = Must(
      Fabric::Open("sim:fat-tree:36:2", {.faults = {.agent_delay = 100us, .agent_queue_max = 4}}));
  const Port port = Must(fabric.OpenPort());
  const Instant start = fabric.loop().now();
  EXPECT_EQ(PollEverySwitchPort(port, {}), std::pair(1944, uint64_t{0}));
  EXPECT_LT(fabric.loop().now() - start, 10ms);
  EXPECT_LT(PollEverySwitchPort(port, {.in_flight_per_target_max = 0}).first, 1944);
}

class NoBlocking : public testing::Test {
 protected:
  const Fabric fabric = Must(Fabric::Open("demo", {.faults = {.delay_per_hop = 1us}}));
  const Simulation simulation = Must(fabric.OpenSimulation());
  std::optional<Port> port = Must(fabric.OpenPort());
};

TEST_F(NoBlocking, DiscoveryLetsTimersRunAndFindsWhatTheBlockingFormDoes) {
  ASSERT_OK(simulation.SetSilent(Host(7), true));
  std::optional<absl::StatusOr<SubnetMap>> map;
  ASSERT_OK(fabric.loop().Schedule(0s, [&] {
    EXPECT_OK(port->Discover({}, [&](absl::StatusOr<SubnetMap> found) { map = std::move(found); }));
  }));
  ASSERT_OK(fabric.loop().RunFor(1s));
  EXPECT_FALSE(map);
  ASSERT_OK(fabric.loop().RunUntil([&] { return map.has_value(); }));
  EXPECT_EQ(FormatSubnetMap(Must(*map)), FormatSubnetMap(Must(port->Discover())));
}

TEST_F(NoBlocking, DroppingThePortEndsItsDiscoveriesBeforeItReturns) {
  std::vector<absl::Status> endings;
  const auto note = [&](const absl::StatusOr<SubnetMap>& map) { endings.push_back(map.status()); };
  EXPECT_ERROR(port->Discover({.in_flight_max = 0}, note), kInvalidArgument);
  ASSERT_OK(port->Discover({}, note));
  ASSERT_OK(fabric.loop().RunFor(5us));
  ASSERT_OK(port->Discover({}, note));
  port.reset();
  ASSERT_EQ(endings.size(), 2U);
  for (const absl::Status& ending : endings)
    EXPECT_TRUE(Contains(ending.ToString(), "destroyed")) << ending;
}

TEST_F(NoBlocking, FindPathGivesWhatTheBlockingFormDoes) {
  const SaClient sa = Must(port->OpenSaClient());
  const Guid far = Must(Must(fabric.OpenPort({}, Host(7))).Query()).guid;
  absl::StatusOr<PathRecord> path;
  ASSERT_OK(sa.FindPath(far, [&](absl::StatusOr<PathRecord> found) { path = std::move(found); }));
  ASSERT_OK(sa.WaitForSends());
  EXPECT_EQ(Must(path), Must(sa.FindPath(far)));
}

TEST_F(NoBlocking, ClearingCountersTellsHowItWent) {
  const PerfClient perf = Must(port->OpenPerfClient());
  const Address leaf{.lid = Lid{2}};
  for (const PortNumber number : {PortNumber{1}, PortNumber{2}})
    ASSERT_OK(simulation.AddToCounter("leaf0000", number, PortCountersExtended::kSymbolErrors, 9));
  std::vector<bool> outcomes;
  const auto note = [&](const absl::Status& status) { outcomes.push_back(status.ok()); };
  ASSERT_OK(perf.ClearAll<PortCounters>(leaf, 1, {}, note));
  ASSERT_OK(perf.Clear(leaf, PortCounters().Set(PortCounters::kPort, 99), {}, note));
  ASSERT_OK(perf.WaitForSends());
  EXPECT_EQ(outcomes, (std::vector{true, false}));
  EXPECT_EQ(Must(perf.Get<PortCounters>(leaf, 1)).Get(PortCounters::kSymbolErrors), 0);
  EXPECT_EQ(Must(perf.Get<PortCounters>(leaf, 2)).Get(PortCounters::kSymbolErrors), 9);
}

TEST(Managing, APreparedPortInfoCanBeSetAndChangesNothing) {
  const Port port = Must(Must(Fabric::Open("demo")).OpenPort());
  const SmpClient smp = Must(port.OpenSmpClient());
  const PortInfo info = Must(smp.Get<PortInfo>(Lid{2}, 1));
  EXPECT_TRUE(ResponseStatus(smp.Set(Lid{2}, 1, info).status()));
  EXPECT_EQ(Must(smp.Set(Lid{2}, 1, PreparedForSet(info))), info);
}

TEST(Managing, TheBuiltInManagersPortHasNoRoleToGive) {
  EXPECT_ERROR(Must(Must(Fabric::Open("demo")).OpenPort()).TakeManagerRole(), kAlreadyExists);
}

TEST(Managing, ATrapRepeatsUntilItIsRepressedWithThePortsKey) {
  constexpr uint64_t kKey = 7;
  const Port port = Must(Must(Fabric::Open("demo", {.start_manager = false})).OpenPort());
  const SmpClient smp = Must(port.OpenSmpClient());
  PortInfo info = PreparedForSet(Must(smp.Get<PortInfo>(Route())));
  info.Set(PortInfo::kLid, Lid{1}).Set(PortInfo::kSmLid, Lid{1}).Set(PortInfo::kMKey, kKey);
  ASSERT_OK(smp.Set(Route(), 0, info));
  std::vector<Mad> traps;
  const MadService service = Must(port.OpenService(
      {.management_class = ManagementClass::kSubnetLidRouted,
       .methods = {Method::kTrap},
       .on_request = [&](const MadService&, Mad trap) { traps.push_back(std::move(trap)); }}));
  const SubnetManagerRole role = Must(port.TakeManagerRole());
  ASSERT_OK(port.loop().RunUntil([&] { return traps.size() == 2; }, 1min));
  ASSERT_OK(service.Repress(std::move(traps[1]), kKey));
  ASSERT_OK(port.loop().RunFor(1min));
  EXPECT_EQ(traps.size(), 2U);
  EXPECT_ERROR(service.Repress(Must(service.NewMad(Method::kGet))), kInvalidArgument, "Trap");
}

struct Carried {
  Duration time;
  uint64_t packets;  // That the sender's port sent.
};

// One message of `size` bytes between the demo's farthest hosts, as a request or as its reply.
Carried Carry(size_t size, bool as_reply, SimFaults faults, uint64_t seed) {
  const Fabric fabric = Must(Fabric::Open("demo", {.seed = seed}));
  const Simulation simulation = Must(fabric.OpenSimulation());
  const Port near = Must(fabric.OpenPort({}, Host(0)));
  const Port far = Must(fabric.OpenPort({}, Host(7)));
  const auto answer = [&](const MadService& self, Mad request) {
    if (!as_reply) {
      EXPECT_EQ(request.data().size(), size);
    }
    request.ResizeData(as_reply ? size : 0);
    EXPECT_OK(self.Reply(std::move(request)));
  };
  const ManagementClass vendor{0x30};
  const MadService responder = Must(far.OpenService(
      {.management_class = vendor, .oui = 1, .methods = {Method::kGet}, .on_request = answer}));
  const MadService requester = Must(near.OpenService({.management_class = vendor, .oui = 1}));
  Mad request = Must(requester.NewMad(Method::kGet));
  if (!as_reply) request.ResizeData(size);

  faults.delay_per_hop = 5us;
  EXPECT_OK(simulation.SetFaults(faults));
  const Instant start = fabric.loop().now();
  const Mad response =
      Must(requester.Request(std::move(request), Address{.lid = Must(far.Query()).lid}));
  const Duration time = fabric.loop().now() - start;
  EXPECT_EQ(response.data().size(), as_reply ? size : 0);

  EXPECT_OK(simulation.SetFaults({}));
  const Address sender{.lid = Must((as_reply ? far : near).Query()).lid};
  const auto counters = Must(Must(near.OpenPerfClient()).Get<PortCounters>(sender, 1));
  return {time, counters.Get(PortCounters::kTransmitPackets)};
}

constexpr size_t kLongSize = size_t{4} << 20;
constexpr uint64_t kLongSegments = kLongSize / 216 + 1;

TEST(RmppUnderLoss, FourMebibytesAtOnePercentTakeUnderTwoSeconds) {
  for (uint64_t seed = 1; seed <= 4; ++seed) {
    for (const bool as_reply : {false, true}) {
      const Carried carried = Carry(kLongSize, as_reply, {.loss_percent = 1}, seed);
      EXPECT_LT(carried.time, 2s) << "seed " << seed;
      EXPECT_LT(carried.packets, kLongSegments * 11 / 10) << "seed " << seed;
    }
  }
}

TEST(RmppUnderLoss, WithoutLossLittleIsSentTwice) {
  const uint64_t clean = Carry(kLongSize, true, {}, 1).packets;
  EXPECT_GE(clean, kLongSegments);
  EXPECT_LT(clean, kLongSegments + 10);
  const SimFaults disorder{.duplicate_percent = 5, .reorder_percent = 5};
  EXPECT_LT(Carry(kLongSize, true, disorder, 1).packets, kLongSegments * 11 / 10);
}

}  // namespace
}  // namespace madrigal::testing_support
