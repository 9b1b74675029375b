// What an access layer is for, as a trace of the Windows AL recorded it in 2007: a new manager
// takes over, the port bounces, and three groups and a service must come back.

#include "madrigal/test/support/sa_helpers.h"

namespace madrigal::testing_support {
namespace {

using Numbers = std::vector<uint64_t>;

class Failover : public testing::Test {
 protected:
  void JoinAndRegister() {
    for (const uint64_t group : {1U, 2U, 3U}) held.push_back(Must(sa.Join(GroupQuery(group))));
    held.push_back(Must(sa.Register(
        ServiceRecord().Set(ServiceRecord::kServiceId, 42).Set(ServiceRecord::kLease, 20))));
  }

  // It reads the port by directed route, and then asks it to reregister.
  void NewManagerPollsTheNode() {
    const Port manager = Must(fabric.OpenPort({}, Host(1)));
    const SmpClient smp = Must(manager.OpenSmpClient());
    const Route node = Route::Directed({1, 3, 3, 2});
    EXPECT_EQ(Must(smp.Get<NodeInfo>(node)).Get(NodeInfo::kPortGuid), own.guid);
    PortInfo info = Must(smp.Get<PortInfo>(node));
    ASSERT_OK(smp.Set(node, 0,
                      info.Set(PortInfo::kState, {})
                          .Set(PortInfo::kPhysicalState, {})
                          .Set(PortInfo::kClientReregister, true)));
  }

  void Run(Duration duration) { ASSERT_OK(fabric.loop().RunFor(duration)); }

  void ExpectEverythingAtTheSa() {
    EXPECT_EQ(GroupsAtSa(sa, own), (Numbers{1, 2, 3}));
    EXPECT_EQ(ServicesAtSa(sa, own), Numbers{42});
  }

  Fabric fabric = Must(Fabric::Open("demo"));
  Simulation simulation = Must(fabric.OpenSimulation());
  std::string events;
  Port port = Must(fabric.OpenPort({}, Host(5)));
  const Gid own = Must(port.Query()).gid();
  SaClient sa = Must(port.OpenSaClient());
  std::vector<SaRegistration> held;
};

TEST_F(Failover, EverythingComesBackWithoutTheClientsHelp) {
  JoinAndRegister();
  const PnpRegistration pnp = Must(PnpRegistration::Create(
      port.al(), [&](const PnpEvent& event) { events += ToString(event.type) + " "; }));
  Run(1s);
  ExpectEverythingAtTheSa();
  events.clear();

  ASSERT_OK(simulation.StopManager());
  NewManagerPollsTheNode();
  ASSERT_OK(simulation.SetLinkUp(Host(5), 1, false));
  Run(1s);
  EXPECT_ERROR(held[0].Wait(), kUnavailable, "not Active");
  ASSERT_OK(simulation.SetLinkUp(Host(5), 1, true));
  Run(1s);
  ASSERT_OK(simulation.MoveManager(Host(1)));
  Run(0s);
  EXPECT_EQ(events,
            "client_reregister port_down port_init port_active sm_changed client_reregister ");

  // Queries go to the new manager, which knows nothing yet. The second is long enough to need RMPP.
  EXPECT_EQ(GroupsAtSa(sa, own), Numbers());
  EXPECT_EQ(Must(sa.GetTable<NodeRecord>()).size(), 14U);

  for (const SaRegistration& registration : held) EXPECT_OK(registration.Wait());
  ExpectEverythingAtTheSa();
  Run(10min);
  ExpectEverythingAtTheSa();
}

// The Windows AL's clients left when the port went down and joined when it came back. Their leaves
// were still being retried after the joins had succeeded, and one that got through would have
// undone its join.
TEST_F(Failover, ALeaveThatIsRetriedPastTheRejoinCannotUndoIt) {
  JoinAndRegister();
  Run(1s);
  NewManagerPollsTheNode();
  ASSERT_OK(simulation.SetFaults({.loss_percent = 100}));
  held.clear();  // Three leaves and a deregistration go out, and are lost.
  Run(100ms);
  ASSERT_OK(simulation.SetLinkUp(Host(5), 1, false));
  Run(100ms);
  ASSERT_OK(simulation.SetLinkUp(Host(5), 1, true));
  ASSERT_OK(simulation.SetFaults({}));
  ASSERT_OK(simulation.MoveManager(Host(1)));
  Run(0s);

  JoinAndRegister();  // Their first retry is still 300 ms away.
  Run(200ms);
  EXPECT_EQ(GroupsAtSa(sa, own), Numbers()) << "the joins must wait for the leaves";
  for (const SaRegistration& registration : held) EXPECT_OK(registration.Wait());
  for (int second = 0; second < 30; ++second) {
    ExpectEverythingAtTheSa();
    Run(1s);
  }
}

TEST_F(Failover, TheLeavesOfAClosedAdapterCannotUndoTheJoinsOfItsSuccessor) {
  JoinAndRegister();
  Run(1s);
  ASSERT_OK(simulation.SetFaults({.delay_per_hop = 10ms}));
  ASSERT_OK(port.ca().Destroy());
  ASSERT_OK(simulation.SetFaults({}));
  port = Must(Port::Open(port.al()));
  sa = Must(port.OpenSaClient());
  JoinAndRegister();
  Run(2s);
  ExpectEverythingAtTheSa();
}

TEST_F(Failover, HostsDoNotAllAskAtOnce) {
  std::vector<Port> ports;
  std::set<Instant> restored;
  for (uint64_t host = 0; host < 8; ++host) {
    ports.push_back(Must(fabric.OpenPort({}, Host(host))));
    held.push_back(Must(Must(ports.back().OpenSaClient())
                            .Join(GroupQuery(1), {.on_change = [&](const absl::Status&) {
                                    restored.insert(fabric.loop().now());
                                  }})));
  }
  Run(1s);
  restored.clear();
  ASSERT_OK(simulation.MoveManager(Host(1)));
  Run(2s);
  EXPECT_EQ(restored.size(), 8U);
  EXPECT_GT(*restored.rbegin() - *restored.begin(), 500ms);
  held.clear();
}

}  // namespace
}  // namespace madrigal::testing_support
