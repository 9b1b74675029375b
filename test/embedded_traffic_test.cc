// Datagram QPs, multicast and counters on the embedded fabric.

#include "madrigal/test/support/sa_helpers.h"

namespace madrigal::testing_support {
namespace {

// A host with a datagram service that counts what it gets, and echoes a Get.
struct Talker {
  Talker(const Fabric& fabric, uint64_t host) : port(Must(fabric.OpenPort({}, Host(host)))) {}

  Address address() const {
    return {.lid = Must(port.Query()).lid, .qp = Must(qp.QueryNumber()), .q_key = kGroupQKey};
  }
  Membership Join(uint8_t join_state = McMemberRecord::kFullMember) const {
    Membership membership = Must(Must(port.OpenSaClient()).Join(GroupQuery(1), {join_state, qp}));
    EXPECT_OK(membership.Wait());
    return membership;
  }

  int heard = 0;
  Port port;
  DatagramQp qp = Must(DatagramQp::Create(port.pool_key(), 1, {.q_key = kGroupQKey}));
  MadService service =
      Must(MadService::Create(qp, port.pool_key(),
                              {.management_class = ManagementClass{0x30},
                               .oui = 1,
                               .methods = {Method::kGet, Method::kSend},
                               .on_request = [this](const MadService& self, Mad request) {
                                 ++heard;
                                 if (request.Get(Header::kMethod) == Method::kGet)
                                   self.Reply(std::move(request)).IgnoreError();
                               }}));
};

class Traffic : public testing::Test {
 protected:
  void Shout(const Talker& from, const Membership& to) {
    ASSERT_OK(from.service.Send(Must(from.service.NewMad(Method::kSend)), Must(to.QueryAddress())));
    ASSERT_OK(fabric.loop().RunFor(0s));
  }

  Fabric fabric = Must(Fabric::Open("demo"));
  Simulation simulation = Must(fabric.OpenSimulation());
  Talker near{fabric, 0};
  Talker middle{fabric, 3};
  Talker far{fabric, 7};
  PerfClient perf = Must(near.port.OpenPerfClient());
};

TEST_F(Traffic, ALongMessageCrossesALossyFabricBothWaysOnDatagramQps) {
  ASSERT_OK(simulation.SetFaults({10, 10, 30}));
  Mad request = Must(near.service.NewMad(Method::kGet));
  request.ResizeData(1 << 20);
  for (size_t index = 0; index < request.data().size(); ++index)
    request.data()[index] = static_cast<uint8_t>(index % 251);
  const std::vector<uint8_t> sent(request.data().begin(), request.data().end());
  const Mad response = Must(near.service.Request(std::move(request), far.address()));
  EXPECT_TRUE(std::ranges::equal(response.data(), sent));
  EXPECT_EQ(response.source().qp, far.address().qp);
}

TEST_F(Traffic, AWrongQKeyIsDropped) {
  Address wrong = far.address();
  ++wrong.q_key;
  EXPECT_ERROR(near.service.Request(Must(near.service.NewMad(Method::kGet)), wrong),
               kDeadlineExceeded, "QP 0x");
}

TEST_F(Traffic, AGroupReachesTheAttachedQpsAlsoAfterItsMlidChanges) {
  Membership earlier = Must(Must(near.port.OpenSaClient()).Join(GroupQuery(9)));
  const Membership listener = far.Join();
  Membership leaver = middle.Join();
  const Membership sender = near.Join(McMemberRecord::kSendOnlyFullMember);
  Shout(near, sender);
  EXPECT_EQ(std::tuple(near.heard, middle.heard, far.heard), std::tuple(0, 1, 1));

  const Lid mlid = Must(sender.QueryAddress()).lid;
  earlier = leaver = {};
  ASSERT_OK(simulation.MoveManager(Host(1)));
  ASSERT_OK(fabric.loop().RunFor(3s));
  EXPECT_NE(Must(sender.QueryAddress()).lid, mlid);
  Shout(near, sender);
  EXPECT_EQ(std::tuple(near.heard, middle.heard, far.heard), std::tuple(0, 1, 2));
  EXPECT_EQ(Must(perf.Get<PortCountersExtended>({far.address().lid}, 1))
                .Get(PortCountersExtended::kMulticastReceivePackets),
            2U);
}

TEST_F(Traffic, CountersFollowThePackets) {
  for (int count = 0; count < 10; ++count)
    ASSERT_OK(near.service.Request(Must(near.service.NewMad(Method::kGet)), far.address()));
  const PortCounters counters = Must(perf.Get<PortCounters>({far.address().lid}, 1));
  EXPECT_EQ(counters.Get(PortCounters::kReceivePackets), 11U);
  EXPECT_EQ(counters.Get(PortCounters::kTransmitData), 10U * 72);
  EXPECT_EQ(Must(perf.Get<PortCounters>({Lid{2}}, kAllPorts)).Get(PortCounters::kReceivePackets),
            2U * 11 + 1);
  EXPECT_ERROR(perf.Get<PortCounters>({Lid{2}}, 5), kInvalidArgument);
}

TEST_F(Traffic, NarrowCountersSaturateAndEachWidthIsClearedOnItsOwn) {
  const Address leaf{Lid{2}};
  ASSERT_OK(simulation.AddToCounter("leaf0000", 2, PortCountersExtended::kTransmitData,
                                    uint64_t{1} << 40));
  ASSERT_OK(simulation.AddToCounter("leaf0000", 2, PortCountersExtended::kSymbolErrors, 70'000));
  EXPECT_EQ(Must(perf.Get<PortCounters>(leaf, 2)).Get(PortCounters::kSymbolErrors), 65535);
  ASSERT_OK(perf.Clear(
      leaf, PortCounters().Set(PortCounters::kPort, 2).Set(PortCounters::kCounterSelect, 1)));
  const PortCounters narrow = Must(perf.Get<PortCounters>(leaf, 2));
  const PortCountersExtended wide = Must(perf.Get<PortCountersExtended>(leaf, 2));
  EXPECT_EQ(
      std::tuple(narrow.Get(PortCounters::kSymbolErrors), narrow.Get(PortCounters::kTransmitData)),
      std::tuple(0, UINT32_MAX));
  EXPECT_EQ(wide.Get(PortCountersExtended::kSymbolErrors), 70'000U);
  EXPECT_EQ(wide.Get(PortCountersExtended::kTransmitData), uint64_t{1} << 40);
}

}  // namespace
}  // namespace madrigal::testing_support
