#include <atomic>
#include <mutex>
#include <thread>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/fabric.h"

namespace madrigal {
namespace {

constexpr int kThreads = 4;

// The parameter is whether the loop has its own thread. Without, the senders take turns to run it.
class FourThreads : public testing::TestWithParam<bool> {
 protected:
  static void InParallel(const std::function<void(int)>& work) {
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int thread = 0; thread < kThreads; ++thread) threads.emplace_back(work, thread);
  }

  Fabric fabric = Must(Fabric::Open("demo", {.own_thread = GetParam(), .faults = {10, 10, 30}}));
  Port port = Must(fabric.OpenPort());
  SmpClient smp = Must(port.OpenSmpClient({.send = {.retries = 30}}));
};

TEST_P(FourThreads, BlockingCallsEachGetTheirOwnAnswer) {
  InParallel([&](int thread) {
    const Lid lid{static_cast<uint16_t>(2 + thread)};
    for (int count = 0; count < 2000; ++count)
      ASSERT_EQ(Must(smp.Get<PortInfo>(lid)).Get(PortInfo::kLid), lid);
  });
}

TEST_P(FourThreads, ACallbackMayTakeALockThatSendersHold) {
  std::mutex mutex;
  int pending = 0;
  std::atomic<int> ended = 0;
  InParallel([&](int) {
    for (int count = 0; count < 5000; ++count) {
      const std::lock_guard lock(mutex);
      ++pending;
      const SendId id = Must(smp.Get<NodeInfo>(Lid{9}, 0, [&](const auto&) {
        const std::lock_guard inner(mutex);
        --pending;
        ++ended;
      }));
      if (count % 3 == 0) smp.Cancel(id).IgnoreError();
    }
  });
  ASSERT_OK(fabric.loop().RunUntil([&] { return ended == kThreads * 5000; }));
  ASSERT_OK(smp.Destroy());
  EXPECT_EQ(pending, 0);
}

TEST_P(FourThreads, NoCallbackOutlivesTheLastHandleOrTheClosingOfTheAl) {
  std::atomic<int> rounds = 0;
  InParallel([&](int thread) {
    while (true) {
      int unanswered =
          0;  // Not atomic: dropping the handle must order the callbacks before what follows.
      int accepted = 0;
      {
        const absl::StatusOr<SmpClient> own = port.OpenSmpClient();
        if (!own.ok()) return;
        for (int count = 0; count < 20; ++count)
          accepted += own->Get<NodeInfo>(Lid{9}, 0, [&](const auto&) { --unanswered; }).ok();
      }
      ASSERT_EQ(unanswered + accepted, 0);
      if (++rounds <= 1000 || thread != 0) continue;
      ASSERT_OK(port.al().Destroy());
    }
  });
  EXPECT_GT(rounds, 1000);
}

INSTANTIATE_TEST_SUITE_P(Loop, FourThreads, testing::Bool());

}  // namespace
}  // namespace madrigal
