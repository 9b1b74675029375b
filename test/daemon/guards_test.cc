// What the daemon refuses, and to whom.

#include <random>

#include "madrigal/ca/protocol/ping.h"
#include "madrigal/mad/sa/internal/registration_request.h"
#include "madrigal/mad/wire/rmpp.h"
#include "madrigal/test/daemon/raw_client.h"
#include "madrigal/test/support/sa_helpers.h"
#include "madrigal/test/support/served_fabric.h"

namespace madrigal::testing_support {
namespace {

using remote::Send;
constexpr uint64_t kSecret = 0x1122'3344'5566'7788;

Packet Request(ManagementClass management_class, Method method, AttributeId attribute,
               uint64_t tid = 1) {
  return Packet()
      .Set(Header::kBaseVersion, 1)
      .Set(Header::kClass, management_class)
      .Set(Header::kClassVersion, internal::UsualClassVersion(management_class))
      .Set(Header::kMethod, method)
      .Set(Header::kTid, tid)
      .Set(Header::kAttribute, attribute);
}

Packet NodeInfoRequest(uint64_t tid) {
  return Request(ManagementClass::kSubnetLidRouted, Method::kGet, NodeInfo::kId, tid);
}

Send SendOf(const Packet& packet, uint16_t lid = 2, Duration timeout = 1h) {
  return {.agent = IsSmpClass(packet.Get(Header::kClass)) ? RawClient::kSmi : RawClient::kGsi,
          .to = {.lid = Lid{lid}},
          .timeout = timeout,
          .mad = packet.bytes};
}

class Stranger : public testing::Test {
 protected:
  Stranger() {
    served.MeetStrangers(true);
    raw.emplace(served.socket());
    raw->OpenAgents();
  }

  ServedFabric served;
  std::optional<RawClient> raw;
};

TEST_F(Stranger, OfAllClassesAndMethodsOnlyTheReadingOnesPass) {
  std::string passed;
  for (int management_class = 0; management_class < 256; ++management_class) {
    for (const int method :
         {0, 1, 2, 3, 4, 5, 6, 7, 0x10, 0x12, 0x13, 0x14, 0x15, 0x7F, 0x81, 0x82, 0x86, 0x92}) {
      Packet packet = Request(static_cast<ManagementClass>(management_class),
                              static_cast<Method>(method), AttributeId{0x11}, 1000 + method);
      packet.Set(VendorHeader::kOui, remote::kOpenIbOui);
      const absl::Status status = raw->Call(SendOf(packet)).status();
      if (!absl::IsPermissionDenied(status))
        passed += fmt::format("{:x}/{:x} ", management_class, method);
    }
  }
  EXPECT_EQ(passed, "1/1 3/1 3/12 3/13 3/14 4/1 32/1 81/1 ");
}

TEST_F(Stranger, AGetIsRefusedIfItCouldDoMoreThanRead) {
  const Packet counters = Request(ManagementClass::kPerformance, Method::kGet, PortCounters::kId);
  Send to_an_application = SendOf(counters);
  to_an_application.to.qp = 0x100;
  EXPECT_ERROR(raw->Call(to_an_application), kPermissionDenied, "QP0 or QP1");
  EXPECT_ERROR(raw->Call(SendOf(counters, 0xC000)), kPermissionDenied, "QP0 or QP1");
  EXPECT_ERROR(raw->Call(SendOf(counters, 2, 0s)), kPermissionDenied, "no response");
  for (const AttributeId attribute : {Notice::kId, AttributeId{0xFF00}}) {
    EXPECT_ERROR(
        raw->Call(SendOf(Request(ManagementClass::kSubnetLidRouted, Method::kGet, attribute))),
        kPermissionDenied);
  }
  const Packet smp = NodeInfoRequest(2);
  to_an_application.mad = smp.bytes;
  EXPECT_ERROR(raw->Call(to_an_application), kPermissionDenied, "wrong queue pair");
  EXPECT_OK(raw->Call(SendOf(counters)));
}

TEST_F(Stranger, CannotFloodTheFabricWithRetriesOrBarePackets) {
  const Packet smp = NodeInfoRequest(1);
  Send endless = SendOf(smp, 99, 1ms);
  endless.retries = UINT32_MAX;
  ASSERT_OK(raw->Call(endless));
  EXPECT_TRUE(raw->Await<remote::Expired>());

  Packet ack = Request(ManagementClass::kSubnetAdministration, Method::kGetTable, NodeRecord::kId);
  Send bare =
      SendOf(ack.Set(RmppHeader::kActive, true).Set(RmppHeader::kType, RmppType::kAck), 99, 0s);
  EXPECT_ERROR(raw->Call(bare), kPermissionDenied, "no response");
  bare.agent = 9;
  ASSERT_OK(raw->Call(remote::OpenAgent{bare.agent, RawClient::kCa, 1, QpType::kGsi}));
  int passed = 0;
  while (passed < 1000 && raw->Call(bare).ok()) ++passed;
  EXPECT_EQ(passed, 256);
}

TEST_F(Stranger, HasASixteenthOfTheObjects) {
  remote::ObjectId id = 4;
  while (raw->Call(remote::OpenAgent{id, RawClient::kCa, 1, QpType::kSmi}).ok()) ++id;
  EXPECT_EQ(id - 1, 64U);
}

TEST_F(Stranger, EachOtherThingIsRefusedByName) {
  using namespace remote;
  const Packet group = internal::GroupRequest(GroupQuery(1))->Describe();
  EXPECT_ERROR(raw->Call(RegisterMethods{RawClient::kGsi, {0x30, 1, 1, 2}}), kPermissionDenied,
               "answering requests");
  EXPECT_ERROR(raw->Call(Register{9, RawClient::kCa, 1, group.bytes}), kPermissionDenied, "a join");
  EXPECT_ERROR(raw->Call(OpenManagerFile{9, RawClient::kCa, 1}), kPermissionDenied,
               "subnet manager");
  EXPECT_ERROR(raw->Call(OpenAgent{9, RawClient::kCa, 1, QpType::kDatagram}), kPermissionDenied,
               "datagram");
  EXPECT_ERROR(raw->Call(ChangeFabric{{Raw(internal::FabricChange::Kind::kStopManager)}}),
               kPermissionDenied, "changing the fabric");
  EXPECT_ERROR(raw->Call(SelectTrace{"all"}), kPermissionDenied, "trace");
  EXPECT_ERROR(raw->Call(DumpTree()), kPermissionDenied, "objects");
  EXPECT_EQ(Must(raw->Call(QueryStatus())).traffic.refused, 7U);
}

TEST_F(Stranger, KeysAreBlankedWhereverTheyFallInATable) {
  const Port owner = Must(served.fabric().OpenPort());
  const SaClient owners_sa = Must(owner.OpenSaClient({.sm_key = kTrustedKey}));
  std::vector<SaRegistration> services;
  std::array<uint8_t, 16> key{};
  key.fill(0xEE);
  for (uint64_t id = 1; id <= 30; ++id) {
    services.push_back(Must(owners_sa.Register(ServiceRecord()
                                                   .Set(ServiceRecord::kServiceId, id)
                                                   .Set(ServiceRecord::kKey, key)
                                                   .Set(ServiceRecord::kName, "name"))));
    ASSERT_OK(services.back().Wait());
  }
  std::vector<ServiceRecord> expected = Must(owners_sa.GetTable<ServiceRecord>());
  ASSERT_EQ(expected.at(29).Get(ServiceRecord::kKey), key);
  for (ServiceRecord& record : expected) record.Set(ServiceRecord::kKey, {});

  // The library takes segments, and the raw client the whole message.
  const Port port = Must(served.Connect().OpenPort());
  EXPECT_EQ(Must(Must(port.OpenSaClient({.sm_key = kTrustedKey})).GetTable<ServiceRecord>()),
            expected);
  Packet query =
      Request(ManagementClass::kSubnetAdministration, Method::kGetTable, ServiceRecord::kId);
  ASSERT_TRUE(raw->Tell(SendOf(query.Set(SaHeader::kSmKey, kTrustedKey), 1)));
  const ByteView table = raw->Await<remote::Received>()->mad;
  EXPECT_EQ(ServiceRecord::FromBytes(table.last(ServiceRecord::kSize)), expected[29]);
}

TEST_F(Stranger, AnMKeyIsBlankedThoughTheAgentShowsIt) {
  const Port owner = Must(served.fabric().OpenPort());
  const SmpClient smp = Must(owner.OpenSmpClient());
  PortInfo info = Must(smp.Get<PortInfo>(Lid{2}));
  ASSERT_OK(smp.Set(Lid{2}, 0,
                    info.Set(PortInfo::kState, {})
                        .Set(PortInfo::kPhysicalState, {})
                        .Set(PortInfo::kMKey, kSecret)));
  info = Must(smp.Get<PortInfo>(Lid{2}));
  ASSERT_EQ(info.Get(PortInfo::kMKey), kSecret);
  const Port port = Must(served.Connect().OpenPort());
  EXPECT_EQ(Must(Must(port.OpenSmpClient()).Get<PortInfo>(Lid{2})), info.Set(PortInfo::kMKey, 0));
}

TEST_F(Stranger, TheConfiguredGroupMayDoEverythingFromTheNextConnectionOn) {
  served.server().SetPolicy({.group = ServedFabric::kStranger});
  EXPECT_FALSE(raw->Await<remote::Received>());
  EXPECT_OK(Must(served.Connect().OpenSimulation()).SetSilent("leaf0001", true));
}

TEST(Limits, EachIsEnforcedAndNamed) {
  ServedFabric served("demo", {.limits = {.clients = 4, .objects = 4, .requests_pending = 3}});
  RawClient raw(served.socket());
  raw.OpenAgents();
  EXPECT_OK(raw.Call(remote::OpenAgent{4, RawClient::kCa, 1, QpType::kSmi}));
  EXPECT_ERROR(raw.Call(remote::OpenAgent{5, RawClient::kCa, 1, QpType::kSmi}), kResourceExhausted,
               "limits.objects");
  for (uint64_t tid = 1; tid <= 3; ++tid) EXPECT_OK(raw.Call(SendOf(NodeInfoRequest(tid), 99)));
  EXPECT_ERROR(raw.Call(SendOf(NodeInfoRequest(4), 99)), kResourceExhausted,
               "limits.requests_pending");

  std::deque<RawClient> others;
  const auto greet = [&] { return others.emplace_back(served.socket()).Call(remote::Hello()); };
  served.MeetStrangers(true);
  for (int count = 0; count < 2; ++count) EXPECT_OK(greet());
  EXPECT_ERROR(greet(), kResourceExhausted, "may only read");
  served.MeetStrangers(false);
  EXPECT_OK(greet());
  EXPECT_ERROR(Fabric::Open(served.name()), kResourceExhausted, "limits.clients");
}

TEST(Limits, RequestsPastAClientsShareWaitTheirTurnAndHoldUpNobodyElse) {
  const ServedFabric served("demo", {.limits = {.requests_in_flight = 2}});
  RawClient greedy(served.socket());
  greedy.OpenAgents();
  ASSERT_OK(greedy.Call(SendOf(NodeInfoRequest(1), 99)));
  ASSERT_OK(greedy.Call(SendOf(NodeInfoRequest(2), 99, 300ms)));
  ASSERT_OK(greedy.Call(SendOf(NodeInfoRequest(3), 2)));
  const Port other = Must(served.Connect().OpenPort());
  EXPECT_OK(Must(other.OpenSmpClient()).Get<NodeInfo>(Lid{2}));
  ASSERT_TRUE(greedy.Await<remote::Expired>());
  EXPECT_EQ(Packet::FromBytes(greedy.Await<remote::Received>()->mad).Get(Header::kTid) & 0xFFFF,
            3U);
}

TEST(Limits, ARequestThatIsStillWaitingTimesOutWhenItsCallerExpects) {
  const ServedFabric served("demo", {.limits = {.requests_in_flight = 1}});
  RawClient raw(served.socket());
  raw.OpenAgents();
  ASSERT_OK(raw.Call(SendOf(NodeInfoRequest(1), 99)));
  ASSERT_OK(raw.Call(SendOf(NodeInfoRequest(2), 99, 20ms)));
  EXPECT_EQ(Packet::FromBytes(raw.Await<remote::Expired>()->mad).Get(Header::kTid) & 0xFFFF, 2U);
}

TEST(MethodRegistrations, ThoseOfTheBuiltInManagerComeWithAHint) {
  const ServedFabric served;
  RawClient raw(served.socket());
  raw.OpenAgents();
  EXPECT_ERROR(raw.Call(remote::RegisterMethods{RawClient::kGsi, {0x03, 2, 0, 2}}), kAlreadyExists,
               "--sm none");
}

TEST(Limits, AClientThatNeverReadsIsCutOff) {
  const ServedFabric served("demo", {.limits = {.queued_bytes = 64 << 10}});
  const std::string before = served.Ask(remote::DumpTree());
  RawClient deaf(served.socket());
  deaf.OpenAgents();
  uint64_t tid = 0;
  while (tid < 1'000'000 && deaf.Tell(SendOf(NodeInfoRequest(tid)))) ++tid;
  EXPECT_LT(tid, 1'000'000U);
  EXPECT_TRUE(WaitFor([&] { return served.Ask(remote::DumpTree()) == before; }));
}

struct FromTheFuture : remote::ListCas {
  static constexpr remote::Type kType{999};
};

TEST(Protocol, ALaterClientIsToldTheVersionAndWhatIsUnknown) {
  const ServedFabric served;
  RawClient raw(served.socket());
  EXPECT_EQ(Must(raw.Call(remote::Hello{.version = 7})).version, 1);
  EXPECT_ERROR(raw.Call(FromTheFuture()), kUnimplemented, "999");
  EXPECT_ERROR(raw.Call(remote::QueryCa{"../sim0"}), kNotFound);
  EXPECT_ERROR(RawClient(served.socket()).Call(remote::ListCas()), kAborted);
}

// Real messages with a few bytes changed get much further than noise does.
TEST(Protocol, MangledMessagesLeaveNoTrace) {
  using namespace remote;
  const ServedFabric served;
  const std::string before = served.Ask(DumpTree());
  const Packet smp = NodeInfoRequest(1);
  Packet table =
      Request(ManagementClass::kSubnetAdministration, Method::kGetTable, NodeRecord::kId);
  const Packet group = internal::GroupRequest(GroupQuery(1))->Describe();
  std::vector<std::vector<uint8_t>> frames;
  const auto add = [&](const auto&... messages) {
    (AppendFrame(frames.emplace_back(), messages, 1), ...);
  };
  add(SendOf(smp, 2, 5ms), SendOf(table, 1, 5ms), OpenAgent{4, 1, 1, QpType::kDatagram},
      RegisterMethods{3, {0x30, 1, 1, 6}}, UnregisterMethods{3, {0x30, 1, 1, 6}},
      Register{5, 1, 1, group.bytes}, OpenManagerFile{6, 1, 1}, SetAttached{4, {}, {}, true},
      Close{3}, Close{1}, OpenCa{7, "sim0"}, OpenDeliveries(), QueryCa{"sim0"}, Hello());
  add(SendOf(table.Set(RmppHeader::kActive, true), 1, 5ms));
  for (uint32_t seed = 1; seed <= 300; ++seed) {
    std::mt19937 random(seed);
    RawClient raw(served.socket());
    raw.OpenAgents(Host(1 + seed % 3));
    for (int count = 0; count < 30; ++count) {
      std::vector<uint8_t> frame = frames[random() % frames.size()];
      const size_t room = std::min<size_t>(frame.size() - FrameHeader::kSize, 80);
      for (uint32_t changes = random() % 3; changes > 0 && room > 0; --changes)
        frame[FrameHeader::kSize + random() % room] ^= static_cast<uint8_t>(1 << random() % 8);
      raw.Write(frame);
    }
    raw.Call(ListCas()).IgnoreError();
  }
  EXPECT_TRUE(WaitFor([&] { return served.Ask(DumpTree()) == before; })) << served.Ask(DumpTree());
}

}  // namespace
}  // namespace madrigal::testing_support
