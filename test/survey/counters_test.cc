// Counters as ConnectX-7 adapters report them, in the check and in the monitor.

#include "madrigal/smi/subnet/monitor/monitor.h"
#include "madrigal/test/survey/check_fixture.h"

namespace madrigal::testing_support {
namespace {

using Wide = PortCountersExtended;

class RealCounters : public Check {
 protected:
  // The 64-bit symbol errors stay at 0, and the 64-bit receive errors are offset.
  RealCounters() {
    net.tap = [this](Packet& mad) {
      if (!IsReply(mad) || mad.Get(Header::kClass) != ManagementClass::kPerformance ||
          mad.Get(Header::kAttribute) != Wide::kId)
        return true;
      const ByteSpan counters = ByteSpan(mad.bytes).subspan(64);
      const uint64_t errors = Wide::FromBytes(counters).Get(Wide::kReceiveErrors);
      Write(counters, Wide::kSymbolErrors, 0);
      Write(counters, Wide::kReceiveErrors, errors + receive_error_offset);
      return true;
    };
    monitor.Attach({net.NewSmpService(), net.NewPerfService()});
  }

  void Add(const CounterField& counter, uint64_t amount) const {
    EXPECT_OK(net.simulation.AddToCounter("node00003", 1, counter, amount));
  }

  std::string FindingsWhileAdding(const CounterField& counter, uint64_t amount) {
    EXPECT_OK(net.fabric.loop().Schedule(1s, [&] { Add(counter, amount); }));
    return Findings();
  }

  struct Polled {
    uint64_t total;
    bool is_saturated;
  };

  Polled Poll(const CounterField& counter) {
    EXPECT_OK(net.fabric.loop().RunFor(10s));
    monitor.Step();
    const PortKey key{map.nodes[NodeCalled(map, "node00003")].guid, 1};
    const PortStatus port = *FindStatus(*monitor.Snapshot().ports, key);
    return {port.totals[PlaceOf(counter)], port.is_saturated[PlaceOf(counter)]};
  }

  auto FreshPortCount() {
    EXPECT_OK(net.fabric.loop().RunFor(10s));
    monitor.Step();
    return std::ranges::count_if(*monitor.Snapshot().ports,
                                 [](const PortStatus& port) { return port.has_counter.any(); });
  }

  uint64_t receive_error_offset = 0;
  Monitor monitor{{.counter_interval = 10s, .topology_interval = 1000s}};
};

TEST_F(RealCounters, SymbolErrorsThatOnlyTheNarrowCounterHasAreSeen) {
  Add(Wide::kSymbolErrors, 30);
  EXPECT_EQ(Poll(Wide::kSymbolErrors).total, 30U);
  EXPECT_TRUE(Contains(FindingsWhileAdding(Wide::kSymbolErrors, 12),
                       "error counter_rising: SymbolErrorCounter rose by 12"));
  EXPECT_EQ(Poll(Wide::kSymbolErrors).total, 42U);
  EXPECT_FALSE(Poll(Wide::kSymbolErrors).is_saturated);
  Add(Wide::kSymbolErrors, 70'000);
  EXPECT_TRUE(Poll(Wide::kSymbolErrors).is_saturated);
}

TEST_F(RealCounters, AReadingJustBelowTwoToThe64DoesNotStickTheTotal) {
  receive_error_offset = UINT64_MAX - 39;
  EXPECT_EQ(Poll(Wide::kReceiveErrors).total, 0U);
  for (const uint64_t total : {25U, 50U, 75U}) {
    Add(Wide::kReceiveErrors, 25);
    EXPECT_EQ(Poll(Wide::kReceiveErrors).total, total);
  }
}

TEST_F(RealCounters, APortWhoseNarrowCounterIsFullIsStillSeenToWorsen) {
  Add(Wide::kReceiveErrors, 1'400'000);
  EXPECT_EQ(Poll(Wide::kReceiveErrors).total, 1'400'000U);
  EXPECT_TRUE(Contains(FindingsWhileAdding(Wide::kReceiveErrors, 900),
                       "error counter_rising: PortRcvErrors rose by 900"));
  EXPECT_EQ(Poll(Wide::kReceiveErrors).total, 1'400'900U);
  EXPECT_FALSE(Poll(Wide::kReceiveErrors).is_saturated);
}

TEST_F(RealCounters, NoneIsFreshAfterAPollThatFailed) {
  ASSERT_EQ(FreshPortCount(), 32);
  ASSERT_OK(net.simulation.SetFaults({.loss_percent = 100}));
  EXPECT_LE(FreshPortCount(), 1) << "only the local port is reached without a cable";
  ASSERT_OK(net.simulation.SetFaults({}));
  ASSERT_EQ(FreshPortCount(), 32);
  ASSERT_OK(net.simulation.SetAdapterPresent("node00000", false));
  EXPECT_EQ(FreshPortCount(), 0);
}

}  // namespace
}  // namespace madrigal::testing_support
