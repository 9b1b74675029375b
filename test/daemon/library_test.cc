// The library's API through a daemon.

#include <deque>
#include <numeric>
#include <random>

#include "madrigal/test/support/sa_helpers.h"
#include "madrigal/test/support/served_fabric.h"

namespace madrigal::testing_support {
namespace {

using Numbers = std::vector<uint64_t>;
constexpr Duration kTimeout = 30s;

MadServiceOptions Vendor(absl::AnyInvocable<void(const MadService&, Mad)> on_request = nullptr) {
  std::vector<Method> methods;
  if (on_request) methods = {Method::kGet, Method::kSend};
  return {.management_class = ManagementClass{0x30},
          .oui = 1,
          .methods = methods,
          .on_request = std::move(on_request)};
}

void Echo(const MadService& service, Mad request) {
  service.Reply(std::move(request)).IgnoreError();
}

class ThroughDaemon : public testing::Test {
 protected:
  void Until(absl::FunctionRef<bool()> done) const {
    ASSERT_OK(fabric.loop().RunUntil(done, kTimeout));
  }
  // For what only a query can tell.
  void UntilPolled(const std::function<bool()>& done) const {
    ASSERT_TRUE(WaitFor([&] { return fabric.loop().Poll().ok() && done(); }));
  }
  void UntilNothingIsPending() const {
    UntilPolled([&] {
      return std::ranges::all_of(served.Ask(remote::ListClients()),
                                 [](const auto& client) { return client.pending == 0; });
    });
  }
  Port PortOn(uint64_t host) const { return Must(fabric.OpenPort({}, Host(host))); }
  static Address AddressOf(const Port& port) { return {.lid = Must(port.Query()).lid}; }
  static SaClient SaOf(const Port& port) {
    return Must(port.OpenSaClient({.restore_jitter_max = 10ms}));
  }

  ServedFabric served;
  Fabric fabric = served.Connect();
  Simulation simulation = Must(fabric.OpenSimulation());
  std::string events;
  Port port = PortOn(5);
  const Gid own = Must(port.Query()).gid();
};

TEST_F(ThroughDaemon, QueriesGiveWhatTheFabricGivesDirectly) {
  const Port direct = Must(served.fabric().OpenPort({}, Host(5)));
  EXPECT_EQ(Must(port.Query()), Must(direct.Query()));
  for (const Route& route :
       {Route(), Route(Lid{2}), Route::Directed({1, 3}), Route::Combined(Lid{2}, {1})}) {
    EXPECT_EQ(Must(Must(port.OpenSmpClient()).Get<NodeInfo>(route)),
              Must(Must(direct.OpenSmpClient()).Get<NodeInfo>(route)));
  }
  EXPECT_EQ(Must(SaOf(port).GetTable<LinkRecord>()), Must(SaOf(direct).GetTable<LinkRecord>()));
  EXPECT_ERROR(
      Must(port.OpenSmpClient({.send = {.timeout = 5ms, .retries = 1}})).Get<NodeInfo>(Lid{99}),
      kDeadlineExceeded, "2 tries");
  EXPECT_ERROR(fabric.OpenAl("nobody"), kNotFound, "'nobody'");
}

TEST_F(ThroughDaemon, ALongMessageGoesBothWaysBetweenTwoClientsOfALossyFabric) {
  const Port far = PortOn(0);
  const MadService responder = Must(far.OpenService(Vendor(Echo)));
  EXPECT_ERROR(PortOn(0).OpenService(Vendor(Echo)), kAlreadyExists);
  ASSERT_OK(simulation.SetFaults({.duplicate_percent = 10, .reorder_percent = 10}));
  const MadService service = Must(port.OpenService(Vendor()));
  Mad request = Must(service.NewMad(Method::kGet));
  request.ResizeData(300'000);
  std::iota(request.data().begin(), request.data().end(), uint8_t{7});
  const std::vector<uint8_t> sent(request.data().begin(), request.data().end());
  EXPECT_TRUE(std::ranges::equal(
      Must(service.Request(std::move(request), AddressOf(far), {.timeout = 10s})).data(), sent));
}

TEST_F(ThroughDaemon, ClientsWithTheSameTidsGetOnlyTheirOwnResponses) {
  const std::array ports{PortOn(5), PortOn(5)};
  std::vector<SmpClient> clients;
  int answered = 0;
  for (const uint16_t lid : {uint16_t{1}, uint16_t{2}}) {
    clients.push_back(Must(ports[lid - 1].OpenSmpClient()));
    for (int count = 0; count < 200; ++count) {
      ASSERT_OK(clients.back().Get<PortInfo>(
          Lid{lid}, 0, [&answered, lid](const absl::StatusOr<PortInfo>& info) {
            EXPECT_EQ(Must(info).Get(PortInfo::kLid), Lid{lid});
            ++answered;
          }));
    }
  }
  Until([&] { return answered == 400; });
  for (const SmpClient& client : clients)
    EXPECT_EQ(Must(client.QueryCounters()).unmatched_responses, 0U);
}

TEST_F(ThroughDaemon, CancelledRequestsLeaveTheDaemonsWindow) {
  const SmpClient smp = Must(port.OpenSmpClient());
  const SmpClient other = Must(port.OpenSmpClient(
      {.send = {.timeout = 60s}, .in_flight_max = 256, .in_flight_per_target_max = 0}));
  int cancelled = 0;
  for (int count = 0; count < 256; ++count) {
    ASSERT_OK(other.Get<NodeInfo>(Lid{99}, 0, [&](const absl::StatusOr<NodeInfo>& info) {
      cancelled += static_cast<int>(absl::IsCancelled(info.status()));
    }));
  }
  ASSERT_OK(other.Destroy());
  EXPECT_EQ(cancelled, 256);
  EXPECT_OK(smp.Get<NodeInfo>(Lid{2}));
  EXPECT_EQ(Must(smp.QueryCounters()).retries, 0U);
  for (const auto& client : served.Ask(remote::ListClients())) EXPECT_EQ(client.pending, 0U);
}

TEST_F(ThroughDaemon, PnpEventsComeAndARemovedAdapterEndsItsRequests) {
  const PnpRegistration pnp = Must(PnpRegistration::Create(
      port.al(), [&](const PnpEvent& event) { events += ToString(event.type) + " "; },
      {.poll_interval = 20ms}));
  Until([&] {
    return events == "ca_added port_added port_init port_armed port_active initial_state_done ";
  });
  events.clear();
  ASSERT_OK(simulation.SetLinkUp(Host(5), 1, false));
  Until([&] { return events == "port_down "; });

  absl::Status outcome;
  const SmpClient smp = Must(port.OpenSmpClient({.send = {.timeout = 1h}}));
  ASSERT_OK(smp.Get<NodeInfo>(
      Lid{2}, 0, [&](const absl::StatusOr<NodeInfo>& info) { outcome = info.status(); }));
  ASSERT_OK(simulation.SetAdapterPresent(Host(5), false));
  Until([&] { return events.ends_with("port_removed ca_removed ") && !outcome.ok(); });
  EXPECT_ERROR(outcome, kUnavailable, "removed");
  ASSERT_OK(simulation.SetAdapterPresent(Host(5), true));
  Until([&] { return events.find("ca_removed ca_added") != std::string::npos; });
}

TEST_F(ThroughDaemon, APortStaysInAGroupUntilItsLastProcessHasGone) {
  const SaClient observer = Must(port.OpenSaClient({.sm_key = kTrustedKey}));
  std::array<std::optional<Port>, 2> processes{PortOn(5), PortOn(5)};
  std::vector<Membership> memberships;
  for (const auto& process : processes) {
    memberships.push_back(Must(SaOf(*process).Join(GroupQuery(1))));
    ASSERT_OK(memberships.back().Wait());
  }
  EXPECT_EQ(Must(memberships[0].Query()), Must(memberships[1].Query()));
  // The leave of this second group follows any that the first process's end could cause.
  std::optional marker = Must(SaOf(*processes[0]).Join(GroupQuery(2)));
  ASSERT_OK(marker->Wait());
  processes[0].reset();
  UntilPolled([&] { return GroupsAtSa(observer, own) != Numbers{1, 2}; });
  EXPECT_EQ(GroupsAtSa(observer, own), Numbers{1});
  processes[1].reset();
  UntilPolled([&] { return GroupsAtSa(observer, own).empty(); });
}

TEST_F(ThroughDaemon, TwoProcessesOnOnePortBothGetItsReports) {
  const std::array processes{PortOn(5), PortOn(5)};
  std::vector<Gid> heard;
  std::vector<SaRegistration> subscriptions;
  for (const Port& process : processes) {
    subscriptions.push_back(
        Must(SaOf(process).Subscribe(Trap::kPortOutOfService, [&](const Notice& notice) {
          heard.push_back(notice.Get(Notice::kSubjectGid));
        })));
    ASSERT_OK(subscriptions.back().Wait());
  }
  const Gid victim = Must(PortOn(7).Query()).gid();
  ASSERT_OK(simulation.SetLinkUp(Host(7), 1, false));
  Until([&] { return heard == std::vector{victim, victim}; });
}

TEST_F(ThroughDaemon, ADatagramQpHearsItsGroup) {
  int heard = 0;
  const DatagramQp listener = Must(DatagramQp::Create(port.pool_key(), 1, {.q_key = kGroupQKey}));
  const MadService ear = Must(MadService::Create(listener, port.pool_key(),
                                                 Vendor([&](const MadService&, Mad) { ++heard; })));
  const Membership membership = Must(SaOf(port).Join(GroupQuery(1), {.qp = listener}));
  const Port far = PortOn(0);
  const Membership far_membership = Must(SaOf(far).Join(GroupQuery(1)));
  ASSERT_OK(membership.Wait());
  ASSERT_OK(far_membership.Wait());
  const MadService mouth = Must(MadService::Create(Must(DatagramQp::Create(far.pool_key(), 1, {})),
                                                   far.pool_key(), Vendor()));
  ASSERT_OK(mouth.Send(Must(mouth.NewMad(Method::kSend)), Must(far_membership.QueryAddress())));
  Address unicast = AddressOf(port);
  unicast.qp = Must(listener.QueryNumber());
  unicast.q_key = kGroupQKey;
  ASSERT_OK(mouth.Send(Must(mouth.NewMad(Method::kSend)), unicast));
  Until([&] { return heard == 2; });
}

TEST_F(ThroughDaemon, ARestartEndsWhatIsPendingAndRestoresWhatWasHeld) {
  const PnpRegistration pnp = Must(PnpRegistration::Create(
      port.al(), [&](const PnpEvent& event) { events += ToString(event.type) + " "; }));
  const MadService responder = Must(port.OpenService(Vendor(Echo)));
  const SaClient sa = SaOf(port);
  const Membership membership = Must(sa.Join(GroupQuery(1)));
  ASSERT_OK(membership.Wait());
  const SmpClient smp = Must(port.OpenSmpClient({.send = {.timeout = 1h}}));
  std::vector<absl::Status> outcomes;
  for (int count = 0; count < 40; ++count)
    ASSERT_OK(smp.Get<NodeInfo>(Lid{99}, 0, [&](const absl::StatusOr<NodeInfo>& info) {
      outcomes.push_back(info.status());
    }));
  Until([&] { return events.ends_with("initial_state_done "); });

  served.Stop();
  Until([&] { return outcomes.size() == 40 && events.ends_with("port_down "); });
  for (const absl::Status& outcome : outcomes) EXPECT_ERROR(outcome, kUnavailable, "daemon");
  EXPECT_ERROR(membership.Wait(), kUnavailable, "daemon");

  served.Start();
  Until([&] { return events.ends_with("port_active "); });
  EXPECT_OK(membership.Wait());
  UntilPolled([&] { return sa.GetTable<SmInfoRecord>().ok(); });
  EXPECT_EQ(GroupsAtSa(sa, own), Numbers{1});
  EXPECT_OK(smp.Get<NodeInfo>(Lid{2}));
  const Port far = PortOn(0);
  const MadService service = Must(far.OpenService(Vendor()));
  EXPECT_OK(service.Request(Must(service.NewMad(Method::kGet)), AddressOf(port)));
}

TEST_F(ThroughDaemon, ALongRequestWithAShortResponseLeavesNothingInTheDaemon) {
  const Port far = PortOn(0);
  const MadService responder = Must(far.OpenService(Vendor([](const MadService& self, Mad mad) {
    mad.ResizeData(0);
    Echo(self, std::move(mad));
  })));
  const MadService service = Must(port.OpenService(Vendor()));
  Mad request = Must(service.NewMad(Method::kGet));
  request.ResizeData(3000);
  ASSERT_OK(service.Request(std::move(request), AddressOf(far), {.timeout = 1h}));
  UntilNothingIsPending();
}

TEST_F(ThroughDaemon, UnderSeededFaultsEachRequestEndsOnceAndLeavesNothingInTheDaemon) {
  const Port far = PortOn(0);
  const MadService responder = Must(far.OpenService(Vendor(Echo)));
  const std::array targets{AddressOf(far), Address{.lid = Lid{99}}};
  ASSERT_OK(simulation.SetFaults({10, 10, 10}));
  std::mt19937 random(1);
  std::deque<int> endings;
  MadService service = Must(port.OpenService(Vendor()));
  for (int step = 0; step < 2000; ++step) {
    Mad request = Must(service.NewMad(Method::kGet));
    if (random() % 4 == 0) request.ResizeData(random() % 3000);
    const SendId id = Must(service.Request(
        std::move(request), targets[random() % 2], {.timeout = random() % 2 == 0 ? 1ms : 1h},
        [&count = endings.emplace_back()](const absl::StatusOr<Mad>&) { ++count; }));
    if (random() % 3 == 0) fabric.loop().Poll().IgnoreError();
    if (random() % 3 == 0) service.Cancel(id).IgnoreError();
    if (random() % 100 == 0) service = Must(port.OpenService(Vendor()));
    if (step == 500) {
      served.Stop();
      served.Start();
    }
  }
  ASSERT_OK(service.Destroy());
  EXPECT_EQ(std::ranges::count(endings, 1), std::ssize(endings));
  UntilNothingIsPending();
}

TEST_F(ThroughDaemon, AClientThatWasIdleThroughARestartDoesNotNoticeIt) {
  const SmpClient smp = Must(port.OpenSmpClient({.send = {.retries = 0}}));
  ASSERT_OK(smp.Get<NodeInfo>(Lid{2}));
  served.Stop();
  served.Start();
  EXPECT_OK(smp.Get<NodeInfo>(Lid{2}));
}

TEST_F(ThroughDaemon, ALinkTrainsToWhatItsCableCarriesAndASilentNodeStillForwards) {
  const SmpClient smp = Must(port.OpenSmpClient({.send = {.timeout = 200ms, .retries = 0}}));
  ASSERT_OK(simulation.SetLinkWidth(Host(5), 1, LinkWidth::k1x));
  ASSERT_OK(simulation.SetLinkSpeed(Host(5), 1, LinkSpeed::kFdr));
  const PortInfo info = Must(smp.Get<PortInfo>(Route()));
  EXPECT_EQ(ActiveRate(info, info), (LinkRate{LinkWidth::k1x, LinkSpeed::kFdr}));
  EXPECT_EQ(info.Get(PortInfo::kLinkWidthSupported), 3);
  EXPECT_ERROR(simulation.SetLinkSpeed(Host(5), 1, LinkSpeed::kHdr), kInvalidArgument, "4xEDR");
  EXPECT_ERROR(simulation.SetLinkWidth(Host(5), 1, LinkWidth::k2x), kInvalidArgument, "HDR");

  ASSERT_OK(simulation.SetSilent("leaf0002", true));
  EXPECT_ERROR(smp.Get<NodeInfo>(Route::Directed({1})), kDeadlineExceeded);
  EXPECT_OK(Must(port.OpenSmpClient()).Get<NodeInfo>(Route::Directed({1, 3})));
}

}  // namespace
}  // namespace madrigal::testing_support
