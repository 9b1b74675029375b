#include "madrigal/smi/internal/special_qp.h"

#include "madrigal/mad/testing/service_fixture.h"
#include "madrigal/smi/smp_client.h"

namespace madrigal::internal {
namespace {

class Smi : public ServiceFixture {
 protected:
  Smi() : ServiceFixture({AddSpecialQpService}) { adapter.capabilities.applies_hop_rules = true; }

  SmpClient Client(SmpOptions options = {}) {
    return Must(SmpClient::Create(Must(pd.OpenQp(1, QpType::kSmi)), key, std::move(options)));
  }

  // Answers the request if it reaches the provider, and returns whether it did.
  template <typename Attribute>
  bool ReachesProvider(const SmpClient& smp, const Route& route = {},
                       MadStatus status = MadStatus::kOk) {
    const size_t before = adapter.sent.size();
    bool done = false;
    Must(smp.Get<Attribute>(route, 0, [&](const absl::StatusOr<Attribute>& value) {
      done = !value.ok() || value->bytes[0] == 42;
    }));
    if (adapter.sent.size() > before) {
      Packet response = ResponseTo(before, status);
      response.bytes[64] = 42;
      Deliver(response);
    }
    adapter.Run();
    EXPECT_TRUE(done);
    return adapter.sent.size() > before;
  }

  static constexpr auto kIgnore = [](const auto&) {};
};

TEST_F(Smi, ARouteLeavesByThePortOfTheDeviceThatCarriesIt) {
  adapter.capabilities.carrier_port = 2;
  EXPECT_TRUE(ReachesProvider<NodeInfo>(Client(), Route::Directed({2})));
  EXPECT_ERROR(Client().Get<NodeInfo>(Route::Directed({1})), kInvalidArgument, "this is port 2");
}

TEST_F(Smi, AnErrorResponseIsNeverTakenForAnAttribute) {
  absl::Status status;
  const SmpClient smp = Client({.send = {.keep_error_responses = true}});
  Must(smp.Get<NodeInfo>(Lid{5}, 0, [&](const auto& info) { status = info.status(); }));
  Deliver(ResponseTo(0, MadStatus::kBadValue));
  EXPECT_EQ(ResponseStatus(status), MadStatus::kBadValue);
}

TEST_F(Smi, Qp1RefusesAQKeyThatAnAdapterWouldReplace) {
  const MadService service = Open();
  EXPECT_ERROR(service.Request(Must(service.NewMad(Method::kGet)),
                               Address{.lid = Lid{5}, .qp = 7, .q_key = 0x1234}),
               kInvalidArgument, "DatagramQp");
}

TEST_F(Smi, LeavesTheHopPointerToAProviderThatAdvancesIt) {
  ASSERT_OK(Client().Get<NodeInfo>(Route::Directed({1, 7}), 0, kIgnore));
  EXPECT_EQ(Sent(0).Get(DirectedHeader::kHopPointer), 0);
  EXPECT_EQ(adapter.sent[0].to, (Address{.lid = kPermissiveLid, .qp = 0, .q_key = 0}));
}

TEST_F(Smi, AppliesTheHopRulesForOtherProvidersAndRetriesClean) {
  adapter.capabilities.applies_hop_rules = false;
  const SmpClient smp = Client();
  int answers = 0;
  ASSERT_OK(smp.Get<NodeInfo>(Route::Directed({1, 7}), 0,
                              [&](const auto& info) { answers += info.ok(); }));
  adapter.Run(500ms);
  EXPECT_EQ(Sent(0).Get(DirectedHeader::kHopPointer), 1);
  EXPECT_EQ(Sent(1), Sent(0));
  Deliver(ResponseTo(1).Set(DirectedHeader::kHopPointer, 2));
  EXPECT_EQ(answers, 0);
  Deliver(ResponseTo(1));
  EXPECT_EQ(answers, 1);
}

TEST_F(Smi, ACombinedRouteLeavesByLidUntouched) {
  adapter.capabilities.applies_hop_rules = false;
  ASSERT_OK(Client().Get<NodeInfo>(Route::Combined(Lid{6}, {12}), 0, kIgnore));
  EXPECT_EQ(adapter.sent.at(0).to.lid, Lid{6});
  EXPECT_EQ(Sent(0).Get(DirectedHeader::kHopPointer), 0);
  EXPECT_EQ(Sent(0).Get(DirectedHeader::kSourceLid), Lid{1});
}

TEST_F(Smi, ExplainsARouteThatCannotStart) {
  EXPECT_ERROR(Client().Get<NodeInfo>(Route::Directed({2})), kInvalidArgument,
               "directed route 0,2: the first hop is not the port that it is sent from (this is "
               "port 1 of fake0)");
  EXPECT_ERROR(Client().Get<NodeInfo>(Lid{0xC000}), kInvalidArgument, "not unicast");
  EXPECT_ERROR(Client().Get<NodeInfo>(Route::Directed(std::vector<PortNumber>(64, 1))),
               kInvalidArgument, "63");
  const MadService gsi = Open();
  EXPECT_ERROR(gsi.Request(Must(gsi.NewMad(Method::kGet)), Address()), kInvalidArgument, "neither");
  EXPECT_TRUE(adapter.sent.empty());
}

TEST_F(Smi, CachesOnlyLocalAnswersWhoseChangesAreReported) {
  adapter.capabilities.change_reports = ChangeReports::kKeysAndGuids;
  const SmpClient smp = Client();
  for (const bool first : {true, false}) {
    EXPECT_EQ(ReachesProvider<NodeInfo>(smp), first);
    EXPECT_EQ(ReachesProvider<PKeyTable>(smp, Lid{1}), first);
    EXPECT_TRUE(ReachesProvider<PKeyTable>(smp, Lid{2}));
    EXPECT_TRUE(ReachesProvider<SlToVlTable>(smp));
    EXPECT_TRUE(ReachesProvider<PortInfo>(smp));
    EXPECT_TRUE(ReachesProvider<GuidInfo>(smp, {}, MadStatus::kBadValue));
  }
}

TEST_F(Smi, TheCacheIsDroppedByEventsSetsOtherKeysAndAge) {
  adapter.capabilities.change_reports = ChangeReports::kAll;
  const SmpClient smp = Client();
  const std::function<void()> causes[] = {
      [&] { adapter.Raise(DeviceEvent::kPortChanged); },
      [&] { Must(Client().Set(Route(), 0, PKeyTable(), kIgnore)); },
      [&] { Must(Client().Set(Route::Directed({1, 1}), 0, PKeyTable(), kIgnore)); },
      [&] { ReachesProvider<PortInfo>(Client({.m_keys = MKeys(7)})); },
      [&] { adapter.Run(1s); },
  };
  ReachesProvider<PKeyTable>(smp);
  for (const auto& cause : causes) {
    EXPECT_FALSE(ReachesProvider<PKeyTable>(smp));
    cause();
    EXPECT_TRUE(ReachesProvider<PKeyTable>(smp)) << "cause " << &cause - causes;
  }
}

TEST_F(Smi, AnAnswerFromBeforeAChangeIsNotCached) {
  adapter.capabilities.change_reports = ChangeReports::kAll;
  const SmpClient smp = Client();
  ASSERT_OK(smp.Get<PKeyTable>({}, 0, kIgnore));
  adapter.Raise(DeviceEvent::kPortChanged);
  Deliver(ResponseTo(0));
  EXPECT_TRUE(ReachesProvider<PKeyTable>(smp));
}

TEST(MKeys, TracesRoutesThroughOpenSmsFiles) {
  WriteTestFile("guid2lid", "0x00000000000000b0 0x0004 0x0007\n\n");
  WriteTestFile(
      "neighbors",
      "0x00000000000000a1:1 0x00000000000000b0:3\n\n0x00000000000000b0:9 0x00000000000000c1:1\n");
  const MKeys keys = Must(MKeys::Load(
      WriteTestFile("guid2mkey", "$ cat guid2mkey\r\n0xa1 0x1\r\n0xb0\t0x2\r\n0xc1 0x3"), 9));
  const Guid local{0xa1};
  EXPECT_EQ(keys.KeyFor({}, local), 1U);
  EXPECT_EQ(keys.KeyFor(Lid{5}, local), 2U);
  EXPECT_EQ(keys.KeyFor(Route::Directed({1, 9}), local), 3U);
  EXPECT_EQ(keys.KeyFor(Route::Combined(Lid{4}, {9}), local), 3U);
  EXPECT_EQ(keys.KeyFor(Lid{3}, local), 9U);
  EXPECT_EQ(Must(MKeys::Load(WriteTestFile("one", "0xa1 0x5\n0xa2 0x5\n"))).KeyFor(Lid{99}, local),
            5U);
}

TEST(MKeys, ABadLineIsNamedButNotShown) {
  const absl::Status status =
      MKeys::Load(WriteTestFile("bad", "0x1 0x2\n0x3 0x5ec2e7z\n")).status();
  EXPECT_ERROR(status, kInvalidArgument, "bad:2: expected");
  EXPECT_FALSE(Contains(status.ToString(), "5ec2e7"));
}

}  // namespace
}  // namespace madrigal::internal
