// The monitor, stepped in virtual time.

#include "madrigal/smi/subnet/monitor/monitor.h"

#include "madrigal/test/support/tapped_fabric.h"

namespace madrigal::testing_support {
namespace {

using namespace internal;
using namespace std::chrono_literals;
using Wide = PortCountersExtended;

constexpr PortKey kLeafPort{Guid{0x0002'C902'0040'0001}, 2};
constexpr PortKey kHostPort{Guid{0x0002'C903'0010'0006}, 1};  // At the other end.

class Monitoring : public testing::Test {
 protected:
  Monitoring() {
    monitor.Attach(net.NewSmpService(), net.NewPerfService());
    monitor.Step();
  }

  void RunFor(Duration duration) {
    const Instant end = net.fabric.loop().now() + duration;
    while (net.fabric.loop().now() < end)
      ASSERT_OK(net.fabric.loop().RunFor(std::min(monitor.Step(), duration)));
    monitor.Step();
  }

  PortRecord RecordOf(PortKey key) const {
    const std::vector<PortRecord> ports = monitor.Snapshot().ports;
    return ports.at(
        static_cast<size_t>(std::ranges::find(ports, key, &PortRecord::key) - ports.begin()));
  }

  std::optional<CounterTotal> CountOf(const Counter& counter) const {
    const auto* place = std::ranges::find(kWatchedCounters, counter.name, &Counter::name);
    return RecordOf(kLeafPort).counters.at(static_cast<size_t>(place - kWatchedCounters.begin()));
  }

  TappedFabric net{"demo"};
  Monitor monitor{{.counters = 10s, .topology = 100s}};
};

TEST_F(Monitoring, PollsCountersAndTopologyEachOnItsOwnIntervalAndOnlyGets) {
  int others = 0;
  net.tap = [&](Packet& mad) {
    others += mad.Get(Header::kMethod) != Method::kGet && !IsReply(mad) ? 1 : 0;
    return true;
  };
  RunFor(200s);
  const MonitorSnapshot snapshot = monitor.Snapshot();
  EXPECT_EQ(snapshot.counters.count, 21U);
  EXPECT_EQ(snapshot.topology.count, 3U);
  EXPECT_EQ(snapshot.ports.size(), 32U);
  EXPECT_GE(snapshot.sent, 21 * 32U);
  EXPECT_EQ(others, 0);
}

TEST_F(Monitoring, ATotalSurvivesAnotherToolsClearing) {
  ASSERT_OK(net.simulation.AddToCounter("leaf0001", 2, Wide::kSymbolErrors, 70'000));
  RunFor(10s);
  ASSERT_OK(Must(net.port.OpenPerfClient())
                .Clear({.lid = Lid{6}}, Wide().Set(Wide::kPort, 2).Set(Wide::kCounterSelect2, 1)));
  ASSERT_OK(net.simulation.AddToCounter("leaf0001", 2, Wide::kSymbolErrors, 5));
  RunFor(10s);
  EXPECT_EQ(CountOf(Wide::kSymbolErrors).value().total(), 70'005U);
}

TEST_F(Monitoring, AnOldAgentGivesNarrowCountersThatSaturateAndNoneThatItLacks) {
  net.tap = [](Packet& mad) {
    if (mad.Get(Header::kAttribute) == ClassPortInfo::kId) std::fill_n(&mad.bytes[66], 6, 0);
    return true;
  };
  ASSERT_OK(net.simulation.AddToCounter("leaf0001", 2, Wide::kTransmitData, uint64_t{1} << 40));
  Monitor old({});
  old.Attach(net.NewSmpService(), net.NewPerfService());
  old.Step();
  const std::vector<PortRecord> ports = old.Snapshot().ports;
  const auto& counters = std::ranges::find(ports, kLeafPort, &PortRecord::key)->counters;
  EXPECT_EQ(counters[0].value().total(), UINT32_MAX);
  EXPECT_TRUE(counters[0].value().is_saturated());
  EXPECT_EQ(std::ranges::count_if(counters, [](const auto& count) { return count.has_value(); }),
            4 + 12);
}

TEST_F(Monitoring, RemembersADownPortsPeerAndCountsFlapsLongAndShort) {
  ASSERT_OK(net.simulation.SetLinkUp("leaf0001", 2, false));
  RunFor(20s);
  for (const auto& [key, peer] : {std::pair(kLeafPort, kHostPort), {kHostPort, kLeafPort}}) {
    EXPECT_EQ(RecordOf(key).state, PortState::kDown);
    EXPECT_EQ(RecordOf(key).peer, peer);
    EXPECT_EQ(RecordOf(key).flaps(), 1U);
  }
  EXPECT_FALSE(RecordOf(kHostPort).counters_are_fresh);
  for (const bool up : {true, false, true, false, true})
    ASSERT_OK(net.simulation.SetLinkUp("leaf0001", 2, up));
  RunFor(120s);
  EXPECT_EQ(RecordOf(kLeafPort).state, PortState::kActive);
  EXPECT_EQ(RecordOf(kLeafPort).flaps(), 3U);
  EXPECT_EQ(RecordOf(kHostPort).flaps(), 3U);
}

TEST_F(Monitoring, ASilentNodeIsUnknownRatherThanDown) {
  ASSERT_OK(net.simulation.SetSilent("node00003", true));
  monitor.NoteChange();
  RunFor(20s);
  EXPECT_EQ(RecordOf(kHostPort).state, std::nullopt);
  EXPECT_EQ(RecordOf(kHostPort).flaps(), 0U);
  EXPECT_EQ(RecordOf(kLeafPort).peer, kHostPort);
  EXPECT_EQ(monitor.Snapshot().gap_count, 1U);
  EXPECT_GE(monitor.Snapshot().timeouts, 1U);
  ASSERT_OK(net.simulation.SetSilent("node00003", false));
  RunFor(30s);
  EXPECT_EQ(RecordOf(kHostPort).state, PortState::kActive);
}

TEST_F(Monitoring, LooksAgainSoonAtALinkThatWasOnItsWayUp) {
  ASSERT_OK(net.simulation.StopManager());
  for (const bool up : {false, true}) ASSERT_OK(net.simulation.SetLinkUp("leaf0001", 2, up));
  monitor.NoteChange();
  RunFor(1s);
  EXPECT_EQ(RecordOf(kLeafPort).state, PortState::kInit);
  ASSERT_OK(net.simulation.MoveManager("node00000"));
  RunFor(3s);
  EXPECT_EQ(RecordOf(kLeafPort).state, PortState::kActive);
}

}  // namespace
}  // namespace madrigal::testing_support
