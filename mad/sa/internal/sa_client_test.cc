// The SA client on the wire, with the test playing the SA. test/ has it against the embedded one.

#include "madrigal/mad/sa/sa_client.h"

#include "madrigal/mad/sa/internal/request.h"
#include "madrigal/mad/testing/service_fixture.h"
#include "madrigal/mad/wire/rmpp.h"
#include "madrigal/pnp/pnp.h"

namespace madrigal::internal {
namespace {

using Group = McMemberRecord;

// The masks that OpenSM's headers give these fields.
static_assert(ComponentMaskOf<PathRecord>(PathRecord::kServiceId) == 0x3);
static_assert(ComponentMaskOf<PathRecord>(PathRecord::kPacketLifetime) == 1 << 21);
static_assert(ComponentMaskOf<NodeRecord>(NodeRecord::kDescription) == 1 << 14);
static_assert(ComponentMaskOf<Group>(Group::kJoinState) == 1 << 16);
static_assert(ComponentMaskOf<ServiceRecord>(ServiceRecord::kData64) == uint64_t{3} << 35);
static_assert(ComponentMaskOf<GuidInfoRecord>(GuidInfoRecord::kTable) == 0xFF0);
static_assert(ComponentMaskOf<MulticastForwardingRecord>(MulticastForwardingRecord::kBlock) ==
              1 << 3);

TEST(SaQuery, NamesFieldsInsideNestedAttributes) {
  EXPECT_EQ(SaQuery<NodeRecord>().Where(NodeRecord::kNodeInfo, NodeInfo::kPortGuid, Guid{1}).mask,
            1U << 8);
  EXPECT_EQ(SaQuery<PortInfoRecord>()
                .Where(PortInfoRecord::kPortInfo, PortInfo::kLinkSpeedExtEnabled, 1)
                .mask,
            uint64_t{1} << 57);
  EXPECT_EQ(SaQuery<InformInfoRecord>()
                .Where(InformInfoRecord::kInformInfo, InformInfo::kProducer, 1)
                .mask,
            1U << 15);
}

class Sa : public ServiceFixture {
 protected:
  SaClient Client() { return Must(SaClient::Create(Must(pd.OpenQp(1, QpType::kGsi)), key)); }
  void Answer(MadStatus status = MadStatus::kOk) {
    Deliver(ResponseTo(adapter.sent.size() - 1, status), {.lid = Lid{9}});
  }

  // Answers the Get that comes first, and forgets that it was sent.
  Membership JoinAsNewMember() {
    Membership membership = Must(sa.Join(group));
    EXPECT_EQ(LastSent().Get(Header::kMethod), Method::kGet);
    Answer(MadStatus::kSaNoRecords);
    adapter.sent.erase(adapter.sent.begin());
    return membership;
  }

  std::vector<Method> Methods() const {
    std::vector<Method> methods(adapter.sent.size());
    for (size_t index = 0; index < methods.size(); ++index)
      methods[index] = Sent(index).Get(Header::kMethod);
    return methods;
  }
  uint8_t LastJoinState() const {
    return QueryIn<Group>(LastSent().bytes).record.Get(Group::kJoinState);
  }

  const SaQuery<Group> group =
      SaQuery<Group>().Where(Group::kMgid, {0xFF12'0000'0000'0000, Guid{1}});
  SaClient sa = Client();
};

template <typename Record>
concept CanBeAskedFor = requires(SaClient sa) { sa.GetTable<Record>(); };
// The two have one id.
static_assert(CanBeAskedFor<NodeRecord> && !CanBeAskedFor<NodeInfo>);
static_assert(!std::is_constructible_v<SaClient, MadService> &&
              !std::is_constructible_v<Membership, SaRegistration> &&
              !std::is_constructible_v<DatagramQp, Qp> && !std::is_constructible_v<Qp, Pd>);

TEST_F(Sa, AJoinMustNameItsGroupInItsMask) {
  EXPECT_ERROR(sa.Join({.record = group.record}), kInvalidArgument, "MGID");
}

TEST_F(Sa, APortThatNeedsAGlobalRouteUsesTheWellKnownGid) {
  sa = {};
  adapter.Run();
  adapter.attributes.ports[0].needs_global_route = true;
  Client().GetTable<NodeRecord>().IgnoreError();
  EXPECT_EQ(ToString(adapter.sent.at(0).to), "LID 9 GID fe80::200:0:0:2");
}

TEST_F(Sa, BlockingCallsAloneNoticeThatThePortHasComeUp) {
  adapter.attributes.ports[0].state = PortState::kDown;
  adapter.Raise(DeviceEvent::kPortDown);
  EXPECT_ERROR(sa.GetTable<NodeRecord>(), kUnavailable, "not Active");
  adapter.attributes.ports[0].state = PortState::kActive;
  const PnpRegistration pnp = Must(PnpRegistration::Create(al, [](const PnpEvent&) {}));
  ASSERT_OK(pnp.RequestPoll());
  for (int count = 0; count < 10 && adapter.sent.empty(); ++count)
    sa.GetTable<NodeRecord>().IgnoreError();
  EXPECT_FALSE(adapter.sent.empty());
}

TEST_F(Sa, ThePortLeavesAGroupOnlyWithItsLastUserOfEachJoinState) {
  Membership first = JoinAsNewMember();
  EXPECT_EQ(LastSent().Get(SaHeader::kComponentMask), 0x10003U);
  Answer();
  Membership second = Must(Client().Join(group));
  EXPECT_OK(second.Wait());
  Membership sender = Must(sa.Join(group, {.join_state = Group::kSendOnlyNonMember}));
  EXPECT_EQ(LastJoinState(), 5);
  Answer();
  first = {};
  adapter.Run();
  EXPECT_EQ(adapter.sent.size(), 2U);
  second = {};
  adapter.Run();
  EXPECT_EQ(Methods(), (std::vector{Method::kSet, Method::kSet, Method::kDelete}));
  EXPECT_EQ(LastJoinState(), 1);
}

TEST_F(Sa, AJoinWaitsForTheLeaveBeforeItAndThenForStrayCopiesToDie) {
  Membership membership = JoinAsNewMember();
  Answer();
  membership = {};
  adapter.Run();
  membership = Must(sa.Join(group));
  adapter.Run(500ms);
  Answer(MadStatus::kSaInvalidRequest);
  adapter.Run(499ms);
  EXPECT_EQ(Methods(), (std::vector{Method::kSet, Method::kDelete, Method::kDelete}));
  adapter.Run(1ms);
  EXPECT_EQ(LastSent().Get(Header::kMethod), Method::kSet);
}

TEST_F(Sa, AnAnswerFromBeforeAReregisterConfirmsNothing) {
  const Membership membership = JoinAsNewMember();
  adapter.Run();
  adapter.Raise(DeviceEvent::kClientReregister);
  Answer();
  EXPECT_EQ(adapter.sent.size(), 1U);
  adapter.Run(2s);
  EXPECT_NE(LastSent().Get(Header::kTid), Sent(0).Get(Header::kTid));
}

TEST_F(Sa, APendingQueryFollowsTheManager) {
  ASSERT_OK(sa.GetTable(SaQuery<NodeRecord>(), [](const auto&) {}));
  adapter.Run();
  adapter.attributes.ports[0].sm_lid = Lid{20};
  adapter.Raise(DeviceEvent::kPortChanged);
  adapter.Run(500ms);
  EXPECT_EQ(adapter.sent.at(0).to.lid, Lid{9});
  EXPECT_EQ(adapter.sent.at(1).to.lid, Lid{20});
  adapter.attributes.ports[0].state = PortState::kDown;
  adapter.Raise(DeviceEvent::kPortDown);
  EXPECT_ERROR(sa.GetTable<NodeRecord>(), kUnavailable, "fake0 port 1 is not Active");
}

TEST_F(Sa, ALeaseIsRenewedHalfWayAndAFailureIsToldOnceAndRetried) {
  std::vector<StatusCode> told;
  const SaRegistration service =
      Must(sa.Register(ServiceRecord().Set(ServiceRecord::kLease, 60),
                       [&](const absl::Status& status) { told.push_back(status.code()); }));
  Answer();
  adapter.Run(29s);
  EXPECT_EQ(adapter.sent.size(), 1U);
  adapter.Run(1s);
  for (const MadStatus status :
       {MadStatus::kSaNoResources, MadStatus::kSaNoResources, MadStatus::kOk}) {
    const size_t sent = adapter.sent.size();
    Answer(status);
    ASSERT_OK(adapter.loop.RunUntil([&] { return adapter.sent.size() > sent; }, 30s));
  }
  EXPECT_EQ(told, (std::vector{StatusCode::kOk, StatusCode::kResourceExhausted, StatusCode::kOk}));
  EXPECT_ERROR(sa.Register(ServiceRecord()), kAlreadyExists);
}

TEST_F(Sa, EveryReportIsAcknowledgedButEachNoticeIsDeliveredOnce) {
  int one = 0;
  int all = 0;
  const SaRegistration to_one =
      Must(sa.Subscribe(Trap::kPortInService, [&](const Notice&) { ++one; }));
  const SaRegistration to_all = Must(sa.Subscribe(Trap::kAll, [&](const Notice&) { ++all; }));
  const auto report = [&](Trap trap, uint64_t tid) {
    Deliver(SaPacket(Method::kReport, Notice::kId, 0, 0, Notice().Set(Notice::kTrap, trap).bytes)
                .Set(Header::kTid, tid));
    EXPECT_EQ(LastSent().Get(Header::kMethod), Method::kReportResponse);
  };
  for (const uint64_t tid : {1U, 1U, 2U}) report(Trap::kPortInService, tid);
  report(Trap::kPortOutOfService, 3);
  EXPECT_EQ(one, 1);
  EXPECT_EQ(all, 2);
}

TEST_F(Sa, ClosingTheAlStillSendsOneLeave) {
  const Membership membership = JoinAsNewMember();
  Answer();
  ASSERT_OK(al.Destroy());
  EXPECT_EQ(Methods(), (std::vector{Method::kSet, Method::kDelete}));
}

TEST_F(Sa, ALeaveThatIsOutIsNotRepeatedByClosingTheAl) {
  Membership membership = JoinAsNewMember();
  Answer();
  membership = {};
  adapter.Run();
  ASSERT_OK(al.Destroy());
  EXPECT_EQ(Methods(), (std::vector{Method::kSet, Method::kDelete}));
}

TEST_F(Sa, ATableIsCutAtItsStrideAndAnImpossibleOneIsRefused) {
  std::vector<absl::StatusOr<std::vector<LinkRecord>>> tables;
  for (const uint16_t stride : {uint16_t{2}, uint16_t{0}}) {
    ASSERT_OK(sa.GetTable(SaQuery<LinkRecord>(),
                          [&](auto table) { tables.push_back(std::move(table)); }));
    Packet response = ResponseTo(adapter.sent.size() - 1)
                          .Set(RmppHeader::kActive, true)
                          .Set(SaHeader::kAttributeOffset, stride);
    adapter.Deliver(QpType::kGsi, ByteView(response.bytes).first(56 + 48), kPeer);
  }
  ASSERT_OK(
      sa.GetTable(SaQuery<LinkRecord>(), [&](auto table) { tables.push_back(std::move(table)); }));
  Deliver(ResponseTo(2).Set(SaHeader::kAttributeOffset, 1));
  EXPECT_EQ(tables.at(0)->size(), 3U);
  EXPECT_EQ(tables.at(1)->size(), 0U);
  EXPECT_ERROR(tables.at(2), kDataLoss);
}

}  // namespace
}  // namespace madrigal::internal
