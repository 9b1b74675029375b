#include "madrigal/ca/server/client_quota.h"

#include <deque>

#include "madrigal/al/testing/status_matchers.h"

namespace madrigal::daemon {
namespace {

class ClientQuotaTest : public testing::Test {
 protected:
  struct CountedRequest final : ClientQuota::Request {
    void OnTurn() override { ++turns; }
    int turns = 0;
  };

  // Returns whether the new request may start at once. The port's window is 8.
  bool Ask(ClientQuota& quota, size_t weight = 1) {
    CountedRequest& request = requests.emplace_back();
    request.weight = weight;
    request.window = 8;
    return quota.AskForSlots(request);
  }
  int AskUntilFull(ClientQuota& quota) {
    int started = 0;
    while (Ask(quota)) ++started;
    return started;
  }

  const Loop loop = Must(internal::LoopAccess::Create({.virtual_time = true}));
  internal::EventLoop& event_loop = internal::LoopAccess::EventLoopOf(loop);
  const internal::EventLoop::Guard guard{event_loop};
  Limits limits;
  size_t busy_clients = 0;
  ClientQuota first{event_loop, limits, busy_clients};
  ClientQuota second{event_loop, limits, busy_clients};
  std::deque<CountedRequest> requests;
};

TEST_F(ClientQuotaTest, ASendIsRefusedAtEitherLimitUntilAnotherIsReleased) {
  limits = {.requests_pending = 2, .queued_bytes = 1000};
  EXPECT_OK(first.Admit(600));
  EXPECT_ERROR(first.Admit(401), kResourceExhausted, "limits.queued_bytes");
  EXPECT_OK(first.Admit(400));
  EXPECT_ERROR(first.Admit(0), kResourceExhausted, "limits.requests_pending");
  EXPECT_OK(second.Admit(1000));
  first.Release(600);
  EXPECT_OK(first.Admit(600));
}

TEST_F(ClientQuotaTest, TheLowerOfTheLimitAndTheWindowHolds) {
  limits.requests_in_flight = 3;
  EXPECT_EQ(AskUntilFull(first), 3);
}

TEST_F(ClientQuotaTest, ANewClientGetsHalfOfAFullWindowWithoutWaiting) {
  EXPECT_EQ(AskUntilFull(first), 8);
  EXPECT_EQ(AskUntilFull(second), 4);
  for (size_t ended = 0; ended < 5; ++ended) {
    EXPECT_EQ(requests[8].turns, 0) << ended;
    first.GiveUpSlots(requests[ended]);
    event_loop.Poll();
  }
  EXPECT_EQ(requests[8].turns, 1);
}

TEST_F(ClientQuotaTest, AHeavyRequestIsNotOvertakenAndMayGoAlone) {
  EXPECT_TRUE(Ask(first));
  EXPECT_FALSE(Ask(first, /*weight=*/16));
  EXPECT_FALSE(Ask(first));
  first.GiveUpSlots(requests[0]);
  event_loop.Poll();
  EXPECT_EQ(std::pair(requests[1].turns, requests[2].turns), std::pair(1, 0));
  first.GiveUpSlots(requests[1]);
  EXPECT_EQ(busy_clients, 0U);
  event_loop.Poll();
  EXPECT_EQ(requests[2].turns, 1);
}

}  // namespace
}  // namespace madrigal::daemon
