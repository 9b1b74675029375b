#include "madrigal/mad/internal/tid_table.h"
#include "madrigal/mad/testing/service_fixture.h"

namespace madrigal::internal {
namespace {

class Requester : public ServiceFixture {
 protected:
  uint64_t TidOf(size_t index) const { return Sent(index).Get(Header::kTid); }
};

TEST_F(Requester, ResponsesFindTheirRequestsInAnyOrderWhateverTheUpperTidHalf) {
  const MadService service = Open();
  const Outcome& first = Ask(service);
  const Outcome& second = Ask(service);
  Deliver(ResponseTo(1).Set(Header::kTid, TidOf(1) | 0xABCDULL << 32).Set(Header::kModifier, 2));
  EXPECT_EQ(first.calls, 0);
  Deliver(ResponseTo(0).Set(Header::kModifier, 1));
  EXPECT_EQ(first.result->Get(Header::kModifier), 1U);
  EXPECT_EQ(second.result->Get(Header::kModifier), 2U);
  EXPECT_EQ(second.result->source(), kPeer);
}

TEST_F(Requester, RetriesWithTheSameTidAndBacksOff) {
  const MadService service = Open();
  const Outcome& outcome = Ask(service, {.timeout = 100ms, .timeout_max = 300ms, .retries = 3});
  adapter.Run(899ms);
  EXPECT_EQ(outcome.calls, 0);
  adapter.Run(1ms);
  EXPECT_ERROR(outcome.result, kDeadlineExceeded,
               "no response from LID 5 to class 0x30 Get(attribute 0x0010) in 4 tries");
  std::vector<Duration> times;
  times.reserve(adapter.sent.size());
  for (const SentMad& sent : adapter.sent) times.push_back(sent.time - adapter.sent[0].time);
  EXPECT_EQ(times, (std::vector<Duration>{0ms, 100ms, 300ms, 600ms}));
  EXPECT_EQ(TidOf(3), TidOf(0));
  EXPECT_EQ(Must(service.QueryCounters()).retries, 3U);
}

TEST_F(Requester, ALateResponseReachesNeitherANewerRequestNorAnotherClient) {
  MadService service = Open();
  Ask(service, {.retries = 0});
  adapter.Run(1s);
  const Outcome& newer = Ask(service);
  Deliver(ResponseTo(0));
  EXPECT_EQ(newer.calls, 0);
  service = {};
  service = Open();
  const Outcome& other_client = Ask(service);
  Deliver(ResponseTo(0));
  Deliver(ResponseTo(1));
  EXPECT_EQ(other_client.calls, 0);
  EXPECT_EQ(Must(service.QueryCounters()).unmatched_responses, 3U);
}

TEST_F(Requester, ADuplicateOrAResponseOfAnotherClassIsDropped) {
  const MadService service = Open();
  const Outcome& outcome = Ask(service);
  Deliver(ResponseTo(0).Set(Header::kClass, ManagementClass::kPerformance));
  EXPECT_EQ(outcome.calls, 0);
  Deliver(ResponseTo(0));
  Deliver(ResponseTo(0));
  adapter.Run(1min);
  EXPECT_EQ(outcome.calls, 1);
  EXPECT_OK(outcome.result);
}

TEST_F(Requester, AResponseMayOvertakeItsSendCompletion) {
  adapter.capabilities.reports_send_completion = true;
  const MadService service = Open();
  const Outcome& overtaken = Ask(service);
  Deliver(ResponseTo(0));
  EXPECT_OK(overtaken.result);
  const Outcome& next = Ask(service);
  adapter.CompleteSend(QpType::kGsi, adapter.sent[0].tid_low, absl::UnavailableError("flushed"));
  EXPECT_EQ(overtaken.calls, 1);
  EXPECT_EQ(next.calls, 0);
  adapter.CompleteSend(QpType::kGsi, adapter.sent[1].tid_low, absl::UnavailableError("flushed"));
  EXPECT_ERROR(next.result, kUnavailable, "to LID 5: flushed");
}

TEST_F(Requester, AOneWaySendEndsAtItsCompletion) {
  adapter.capabilities.reports_send_completion = true;
  const MadService service = Open();
  int calls = 0;
  ASSERT_OK(service.Send(Must(service.NewMad(Method::kSend)), kPeer,
                         [&](const absl::Status& status) { calls += status.ok() ? 1 : 100; }));
  adapter.Run(1min);
  EXPECT_EQ(calls, 0);
  EXPECT_EQ(adapter.sent[0].response_timeout, 0s);
  adapter.CompleteSend(QpType::kGsi, adapter.sent[0].tid_low);
  EXPECT_EQ(calls, 1);
}

TEST_F(Requester, BusyIsRetriedAfterThePauseAndReportedInTheEnd) {
  const MadService service = Open();
  const Outcome& outcome = Ask(service, {.timeout = 100ms, .retries = 1});
  Deliver(ResponseTo(0, MadStatus::kBusy));
  EXPECT_EQ(adapter.sent.size(), 1U);
  adapter.Run(100ms);
  Deliver(ResponseTo(1, MadStatus::kBusy));
  EXPECT_ERROR(outcome.result, kUnavailable, "it is busy");
}

TEST_F(Requester, FollowsRedirectsButNotForEver) {
  const MadService service = Open({.management_class = ManagementClass::kPerformance});
  const Outcome& outcome = Ask(service);
  const auto target = ClassPortInfo()
                          .Set(ClassPortInfo::kRedirectLid, Lid{77})
                          .Set(ClassPortInfo::kRedirectQp, 0x48)
                          .Set(ClassPortInfo::kRedirectQKey, 0x1234)
                          .Set(ClassPortInfo::kRedirectPKey, 0x8001)
                          .Set(ClassPortInfo::kRedirectSl, 3);
  for (size_t index = 0; index < adapter.sent.size(); ++index) {
    Packet redirect = ResponseTo(index, MadStatus::kRedirect);
    std::ranges::copy(target.bytes, redirect.bytes.begin() + 64);
    Deliver(redirect);
    Deliver(redirect);
  }
  EXPECT_EQ(adapter.sent.size(), 5U);
  EXPECT_EQ(adapter.sent[1].to, (Address{Lid{77}, 0x48, 0x1234, 0x8001, 3}));
  EXPECT_EQ(ResponseStatus(outcome.result.status()), MadStatus::kRedirect);
}

TEST_F(Requester, AnErrorStatusBecomesAnErrorUnlessItIsWanted) {
  const MadService service = Open();
  const Outcome& converted = Ask(service);
  const Outcome& kept = Ask(service, {.keep_error_responses = true});
  Deliver(ResponseTo(0, MadStatus::kBadValue));
  Deliver(ResponseTo(1, MadStatus::kBadValue));
  EXPECT_ERROR(converted.result, kInvalidArgument, "LID 5 answered class 0x30 Get");
  EXPECT_EQ(ResponseStatus(converted.result.status()), MadStatus::kBadValue);
  EXPECT_EQ(kept.result->status(), MadStatus::kBadValue);
}

TEST_F(Requester, CancelEndsASendOnceAndSparesTheNextUserOfItsPlace) {
  const MadService service = Open();
  const Outcome& cancelled = Ask(service);
  ASSERT_OK(service.Cancel(cancelled.id));
  EXPECT_EQ(cancelled.calls, 0);
  Deliver(ResponseTo(0));
  EXPECT_ERROR(cancelled.result, kCancelled, "to LID 5");
  const Outcome& next = Ask(service);
  EXPECT_ERROR(service.Cancel(cancelled.id), kNotFound);
  adapter.Run();
  EXPECT_EQ(next.calls, 0);
}

TEST_F(Requester, DestroyEndsQueuedAndFlyingRequestsBeforeItReturns) {
  const MadService service = Open({.in_flight_max = 1});
  Ask(service);
  Ask(service);
  ASSERT_OK(pd.Destroy());
  for (const Outcome& outcome : outcomes) EXPECT_ERROR(outcome.result, kCancelled, "was destroyed");
  EXPECT_EQ(adapter.sent.size(), 1U);
  EXPECT_EQ(Must(pool.QueryOutstanding()), 0U);
}

TEST_F(Requester, WaitingForSendsTakesInThoseThatCallbacksStart) {
  const MadService service = Open();
  EXPECT_OK(service.WaitForSends());
  ASSERT_OK(service.Request(Must(service.NewMad(Method::kGet)), kPeer, {}, [&](const auto&) {
    EXPECT_ERROR(service.WaitForSends(), kFailedPrecondition, "from a callback");
    Ask(service);
  }));
  ASSERT_OK(service.WaitForSends());
  EXPECT_ERROR(outcomes.at(0).result, kDeadlineExceeded);
}

TEST_F(Requester, WaitingForTheSendsOfADyingServiceStillWaitsForTheirCallbacks) {
  const MadService service = Open();
  const Outcome& outcome = Ask(service);
  ASSERT_OK(service.DestroyAsync());
  EXPECT_ERROR(service.WaitForSends(), kFailedPrecondition, "was destroyed");
  EXPECT_EQ(outcome.calls, 1);
}

TEST_F(Requester, ServicesTakeTurnsAtTheProvidersLimit) {
  adapter.capabilities.requests_in_flight_max = 1;
  const MadService greedy = Open();
  const MadService modest = Open({.management_class = ManagementClass::kPerformance});
  for (int count = 0; count < 5; ++count) Ask(greedy);
  Ask(modest);
  Deliver(ResponseTo(0));
  Deliver(ResponseTo(1));
  EXPECT_EQ(adapter.sent.size(), 3U);
  EXPECT_EQ(LastSent().Get(Header::kClass), ManagementClass::kPerformance);
}

TEST_F(Requester, ATrackingProviderSeesATidAgainOnlyAfterLettingItGo) {
  adapter.capabilities = {.tracks_requests = true, .expiry_grace = 50ms};
  const MadService service = Open();
  const Outcome& outcome = Ask(service, {.timeout = 1s, .timeout_max = 1s, .retries = 2});
  adapter.Run(1130ms);  // The kernel's timer can be this late.
  ASSERT_EQ(adapter.sent.size(), 1U);
  adapter.Expire(QpType::kGsi, adapter.sent[0].tid_low);
  EXPECT_EQ(TidOf(1), TidOf(0));
  adapter.Run(1200ms);
  EXPECT_NE(TidOf(2), TidOf(1));
  adapter.Expire(QpType::kGsi, adapter.sent[1].tid_low);
  EXPECT_EQ(outcome.calls, 0);
  Deliver(ResponseTo(2));
  EXPECT_OK(outcome.result);
}

TEST_F(Requester, ARetryGoesWhereTheAvNowPoints) {
  const MadService service = Open();
  const Av av = Must(pd.CreateAv(kPeer));
  const Outcome& outcome = Ask(service, Must(service.NewMad(Method::kGet)), av);
  ASSERT_OK(av.Modify({.lid = Lid{6}}));
  adapter.Run(500ms);
  EXPECT_EQ(adapter.sent.at(1).to.lid, Lid{6});
  ASSERT_OK(av.Destroy());
  adapter.Run(1s);
  EXPECT_ERROR(outcome.result, kCancelled, "Av#");
}

TEST_F(Requester, RefusesWhatItCannotSend) {
  const MadService service = Open({.pending_max = 1});
  const auto get = [&] { return Must(service.NewMad(Method::kGet)); };
  EXPECT_ERROR(service.Request(Mad(), kPeer), kInvalidArgument, "empty");
  EXPECT_ERROR(service.Request(Must(key.NewMad()), kPeer), kInvalidArgument, "class 0x00");
  EXPECT_ERROR(service.Request(get(), kPeer, {.timeout = 0s}), kInvalidArgument, "timeout");
  EXPECT_ERROR(service.Request(get(), Av()), kFailedPrecondition, "empty");
  Ask(service);
  EXPECT_ERROR(service.Request(get(), kPeer), kResourceExhausted, "pending_max");
}

TEST_F(Requester, ABlockingRequestFromACallbackFailsInsteadOfHanging) {
  const MadService service = Open();
  absl::Status status;
  ASSERT_OK(adapter.loop.Schedule(
      0s, [&] { status = service.Request(Must(service.NewMad(Method::kGet)), kPeer).status(); }));
  adapter.Run();
  EXPECT_ERROR(status, kFailedPrecondition, "from a callback");
  EXPECT_TRUE(adapter.sent.empty());
}

TEST(TidTable, WrapsAroundPastZeroAndPastTidsThatAreStillOut) {
  int holder = 0;
  TidTable<int> table(0xFFFF'FFFF);
  const TidLow old = table.Issue(holder);
  for (int count = 0; count < 100; ++count) {
    const TidLow tid_low = table.Issue(holder);
    EXPECT_NE(tid_low, 0U);
    table.Return(tid_low);
    EXPECT_EQ(table.Find(tid_low), nullptr);
  }
  EXPECT_EQ(table.Find(old), &holder);
}

}  // namespace
}  // namespace madrigal::internal
