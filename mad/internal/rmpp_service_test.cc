#include "madrigal/mad/rmpp/internal/sender.h"
#include "madrigal/mad/testing/service_fixture.h"

namespace madrigal::internal {
namespace {

class RmppService : public ServiceFixture {
 protected:
  // The segments of a message with `headers` and `size` bytes of data.
  static std::vector<Packet> Segments(const Packet& headers, size_t size) {
    std::vector<uint8_t> message(headers.bytes.begin(), headers.bytes.begin() + 40);
    message.resize(40 + size, 7);
    RmppSender sender(message, {}, false, 1000);
    std::vector<Packet> segments;
    while (const auto segment = sender.NextToSend(Instant())) segments.push_back(*segment);
    return segments;
  }

  static Mad Long(const MadService& service, Method method, size_t size) {
    Mad mad = Must(service.NewMad(method));
    mad.ResizeData(size);
    return mad;
  }

  RmppStatus LastStatus() const { return LastSent().Get(RmppHeader::kStatus); }
};

TEST_F(RmppService, ARequestDoesNotTimeOutWhileItsResponseProgresses) {
  const MadService service = Open();
  const Outcome& outcome = Ask(service, {.timeout = 100ms, .retries = 0});
  const std::vector<Packet> segments = Segments(ResponseTo(0), 1000);
  for (const Packet& segment : segments) {
    EXPECT_EQ(outcome.calls, 0);
    Deliver(segment);
    adapter.Run(9s);
  }
  EXPECT_EQ(outcome.result->data().size(), 1000U);
  // The request has ended, but its final ACK may have been lost.
  const size_t sent = adapter.sent.size();
  Deliver(segments.back());
  EXPECT_EQ(Sent(sent).Get(RmppHeader::kSegment), 5U);
}

TEST_F(RmppService, AStalledResponseIsAbortedAndAskedForAgainUnderANewTid) {
  const MadService service = Open();
  const Outcome& outcome = Ask(service, {.retries = 1});
  Deliver(Segments(ResponseTo(0), 1000)[0]);
  adapter.Run(10s);
  EXPECT_EQ(Sent(2).Get(RmppHeader::kStatus), RmppStatus{118});
  EXPECT_NE(Sent(3).Get(Header::kTid), Sent(0).Get(Header::kTid));
  Deliver(Segments(ResponseTo(3), 1000)[0]);
  adapter.Run(10s);
  EXPECT_ERROR(outcome.result, kDeadlineExceeded, "stalled");
}

TEST_F(RmppService, TheResponseToACancelledRequestIsStopped) {
  const MadService service = Open();
  const Outcome& outcome = Ask(service);
  const std::vector<Packet> segments = Segments(ResponseTo(0), 1000);
  Deliver(segments[0]);
  ASSERT_OK(service.Cancel(outcome.id));
  Deliver(segments[1]);
  EXPECT_EQ(LastSent().Get(RmppHeader::kType), RmppType::kStop);
}

TEST_F(RmppService, LimitsOnSizeAndOnReassembliesGiveAStop) {
  const MadService service =
      OpenResponder({Method::kSet}, {.rmpp = {.message_bytes_max = 2000, .reassemblies_max = 1}});
  Deliver(Segments(VendorRequest(Method::kSet, 1), 5000)[0]);
  EXPECT_EQ(LastStatus(), RmppStatus::kNoResources);
  Deliver(Segments(VendorRequest(Method::kSet, 2), 1000)[0]);
  EXPECT_EQ(LastStatus(), RmppStatus::kNormal);
  Deliver(Segments(VendorRequest(Method::kSet, 3), 1000)[0]);
  EXPECT_EQ(LastStatus(), RmppStatus::kNoResources);
  EXPECT_EQ(Must(service.QueryCounters()).broken_transfers, 2U);
  EXPECT_ERROR(service.Send(Long(service, Method::kSend, 3000), kPeer), kInvalidArgument,
               "message_bytes_max");
}

TEST_F(RmppService, AReplyUsesTheRequestersWindowAndClaimsTheMethodOfItsAcks) {
  const MadService service = OpenResponder({Method::kSet});
  const Packet request = Segments(VendorRequest(Method::kSet), 10)[0];
  Deliver(request);
  Deliver(MakeAck(request.bytes, 0, 3).Set(Header::kMethod, Method::kSet));
  requests.at(0).ResizeData(1000);
  absl::Status sent = absl::UnknownError("");
  ASSERT_OK(service.Reply(std::move(requests[0]), MadStatus::kOk,
                          [&](absl::Status status) { sent = std::move(status); }));
  EXPECT_EQ(LastSent().Get(RmppHeader::kSegment), 3U);
  EXPECT_TRUE(adapter.registrations.back().methods[Raw(Method::kGet)]);
  Deliver(MakeAck(LastSent().bytes, 3, 9));
  Deliver(MakeAck(LastSent().bytes, 5, 9), {.lid = Lid{6}});
  EXPECT_ERROR(sent, kUnknown);
  Deliver(MakeAck(LastSent().bytes, 5, 9));
  EXPECT_OK(sent);
  EXPECT_OK(TryOpen({.methods = {Method::kGet}, .on_request = [](const MadService&, Mad) {}}));
}

TEST_F(RmppService, ATrackingProviderWaitsAgainForEachAckThatShowsAGap) {
  adapter.capabilities.tracks_requests = true;
  const MadService service = Open();
  Ask(service, Long(service, Method::kSet, 1000));
  const auto waits = [this] {
    return std::ranges::count_if(adapter.sent,
                                 [](const SentMad& each) { return each.response_timeout > 0s; });
  };
  Deliver(MakeAck(Sent(0).bytes, 1, 65));
  EXPECT_EQ(waits(), 2);
  Deliver(MakeAck(Sent(0).bytes, 2, 65));
  EXPECT_EQ(waits(), 3);
  EXPECT_EQ(LastSent().Get(RmppHeader::kSegment), 3U);
}

TEST_F(RmppService, APeersAbortFailsTheSendAndNamesTheStatus) {
  const MadService service = Open();
  const Outcome& outcome = Ask(service, Long(service, Method::kSet, 1000));
  Deliver(MakeRefusal(Sent(0).bytes, RmppStatus::kUnsupportedVersion));
  EXPECT_ERROR(outcome.result, kAborted,
               "to LID 5: the peer ended the RMPP transfer with status 125");
}

TEST_F(RmppService, ABadSegmentIsAbortedButABadAbortIsNot) {
  const MadService service = OpenResponder({Method::kSet});
  Packet segment = Segments(VendorRequest(Method::kSet), 10)[0];
  Deliver(segment.Set(RmppHeader::kVersion, 2));
  Deliver(segment.Set(RmppHeader::kType, RmppType::kAbort));
  EXPECT_EQ(adapter.sent.size(), 1U);
  EXPECT_EQ(LastStatus(), RmppStatus{125});
}

TEST_F(RmppService, AResponseThatWasNeverSegmentedIsWholeOnlyIfItIsShort) {
  const MadService service = Open();
  const Outcome& cut = Ask(service);
  const Outcome& whole = Ask(service);
  Deliver(ResponseTo(0).Set(RmppHeader::kActive, true));
  adapter.Deliver(QpType::kGsi,
                  ByteView(ResponseTo(1).Set(RmppHeader::kActive, true).bytes).first(100), kPeer);
  EXPECT_ERROR(cut.result, kDataLoss, "truncated");
  EXPECT_EQ(whole.result->data().size(), 60U);
}

}  // namespace
}  // namespace madrigal::internal
