#include "madrigal/mad/internal/open_requests.h"
#include "madrigal/mad/testing/service_fixture.h"

namespace madrigal::internal {
namespace {

using Responder = ServiceFixture;

TEST_F(Responder, RepliesToTheWholeAddressWithTheWholeTid) {
  const MadService service = OpenResponder({Method::kSet});
  const Address from{Lid{8}, 0x55, 0x1111, 0x8002, 4, 1, GlobalRoute{.gid = {1, Guid{2}}}};
  Deliver(VendorRequest(Method::kSet), from);
  ASSERT_OK(service.Reply(std::move(requests.at(0))));
  EXPECT_EQ(adapter.sent.at(0).to, from);
  EXPECT_EQ(Sent(0), VendorRequest(Method::kGetResponse));
}

TEST_F(Responder, GetsOnlyItsClassVersionMethodAndOui) {
  const MadService service = OpenResponder({Method::kSend});
  Deliver(VendorRequest(Method::kSend).Set(Header::kClass, ManagementClass{0x31}));
  Deliver(VendorRequest(Method::kSend).Set(Header::kClassVersion, 2));
  Deliver(VendorRequest(Method::kSend).Set(VendorHeader::kOui, 0x0002C9));
  Deliver(VendorRequest(Method::kTrap));
  EXPECT_TRUE(requests.empty());
  EXPECT_TRUE(adapter.sent.empty());
  Deliver(VendorRequest(Method::kSend));
  EXPECT_EQ(requests.size(), 1U);
}

TEST_F(Responder, AnUnclaimedGetOrSetIsAnsweredWithAnError) {
  const MadService service = Open();
  Deliver(VendorRequest(Method::kSet));
  EXPECT_EQ(Sent(0), VendorRequest(Method::kGetResponse).Set(Header::kStatus, MadStatus{0x000C}));
  EXPECT_EQ(Must(service.QueryCounters()).unclaimed_requests, 1U);
}

TEST_F(Responder, EachMethodHasOneOwnerAtATime) {
  MadService first = OpenResponder({Method::kGet, Method::kSet});
  const auto ignore = [](const MadService&, Mad) {};
  EXPECT_ERROR(TryOpen({.methods = {Method::kSet}, .on_request = ignore}), kAlreadyExists);
  EXPECT_OK(TryOpen({.oui = 7, .methods = {Method::kSet}, .on_request = ignore}));
  first = {};
  EXPECT_TRUE(adapter.registrations.empty());
  EXPECT_OK(TryOpen({.methods = {Method::kSet}, .on_request = ignore}));
}

TEST_F(Responder, MalformedMadsAreCountedAndSurvived) {
  const MadService service = OpenResponder({Method::kGet});
  const Packet good = VendorRequest(Method::kGet);
  adapter.Deliver(QpType::kGsi, ByteView(good.bytes).first(23), kPeer);
  adapter.Deliver(QpType::kGsi, Packet(good).Set(Header::kClass, ManagementClass{1}).bytes, kPeer);
  Deliver(Packet(good).Set(Header::kBaseVersion, 2));
  EXPECT_EQ(Must(service.QueryCounters()).malformed, 3U);
  EXPECT_TRUE(requests.empty());
}

TEST_F(Responder, RequestsAreDroppedAndCountedWhenThePoolIsEmpty) {
  key = Must(PoolKey::Create(Must(MadPool::Create(al, {.mads_max = 2})), pd));
  const MadService service = OpenResponder({Method::kGet});
  for (int count = 0; count < 3; ++count) Deliver(VendorRequest(Method::kGet));
  EXPECT_EQ(Must(service.QueryCounters()).requests_dropped, 1U);
  EXPECT_ERROR(key.NewMad(), kResourceExhausted, "mads_max");
}

TEST_F(Responder, RepeatsAreHeldBackUntilTheRequestIsAnsweredOrDropped) {
  const MadService service = OpenResponder({Method::kSet}, {.hold_back_repeats = true});
  const auto reaches = [this](const Address& from) {
    const size_t before = requests.size();
    Deliver(VendorRequest(Method::kSet), from);
    return requests.size() > before;
  };
  EXPECT_TRUE(reaches(kPeer));
  EXPECT_FALSE(reaches(kPeer));
  EXPECT_TRUE(reaches({.lid = Lid{6}}));
  requests.clear();
  EXPECT_TRUE(reaches(kPeer));
  // The request is kept, and the answer made anew.
  Mad answer = Must(service.NewMad(Method::kGetResponse));
  ASSERT_OK(
      service.Send(std::move(answer.Set(Header::kTid, requests[0].Get(Header::kTid))), kPeer));
  EXPECT_TRUE(reaches(kPeer));
  requests.back().ResizeData(1000);
  ASSERT_OK(service.Reply(std::move(requests.back())));
  EXPECT_FALSE(reaches(kPeer));
  ASSERT_OK(service.WaitForSends());
  EXPECT_TRUE(reaches(kPeer));
  EXPECT_EQ(Must(service.QueryCounters()).repeats_held_back, 2U);
}

TEST_F(Responder, RequestsThatWereDroppedUnansweredAreForgotten) {
  OpenRequests open;
  for (uint64_t tid = 0; tid < 1000; ++tid) open.Add(Must(key.NewMad()).Set(Header::kTid, tid));
  EXPECT_LE(open.size(), 16U);
}

TEST_F(Responder, ARefusedReplyCanStillBecomeAnErrorStatus) {
  const MadService service = OpenResponder({Method::kGet}, {.rmpp = {.message_bytes_max = 1000}});
  Deliver(VendorRequest(Method::kGet));
  Mad& request = requests.at(0);
  request.ResizeData(1000);
  EXPECT_ERROR(
      service.TryReply(request), kInvalidArgument,
      "1040 bytes, of which 40 are headers, is more than rmpp.message_bytes_max, which is 1000");
  EXPECT_TRUE(adapter.sent.empty());
  request.ResizeData(0);
  ASSERT_OK(service.TryReply(request, MadStatus::kBadAttribute));
  EXPECT_FALSE(request);
  EXPECT_EQ(LastSent().Get(Header::kStatus), MadStatus::kBadAttribute);
}

TEST_F(Responder, AMadOutlivesItsAlWhichNamesIt) {
  const MadService service = OpenResponder({Method::kGet});
  Deliver(VendorRequest(Method::kGet, 99));
  pool = {};
  EXPECT_ERROR(al.Close(), kFailedPrecondition, "MadPool#4 (1 MAD)");
  EXPECT_EQ(requests.at(0).Get(Header::kTid), 99U);
}

TEST_F(Responder, BadOptionsAreRefusedWithTheReason) {
  EXPECT_ERROR(TryOpen({.management_class = kVendorClass}), kInvalidArgument, "OUI");
  EXPECT_ERROR(TryOpen({.management_class = ManagementClass{0x60}}), kInvalidArgument, "0x60");
  EXPECT_ERROR(TryOpen({.methods = {Method::kGet}}), kInvalidArgument, "on_request");
}

TEST_F(Responder, ResizingKeepsWhatFitsAndZeroesTheRest) {
  Mad mad = Must(Open().NewMad(Method::kGet));
  std::ranges::fill(mad.data(), 7);
  mad.ResizeData(1000);
  EXPECT_EQ(std::ranges::count(mad.data(), 7), 216);
  mad.ResizeData(3);
  mad.ResizeData(500);
  EXPECT_EQ(std::ranges::count(mad.data(), 0), 497);
  EXPECT_EQ(mad.Get(VendorHeader::kOui), kOui);
}

}  // namespace
}  // namespace madrigal::internal
