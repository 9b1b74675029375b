#include "madrigal/al/internal/jobs.h"

#include <poll.h>
#include <sys/wait.h>

#include <future>
#include <thread>

#include "madrigal/al/testing/fake_provider.h"
#include "madrigal/al/testing/status_matchers.h"

namespace madrigal {
namespace {

Loop VirtualLoop(bool own_thread = false) {
  return Must(internal::LoopAccess::Create({.own_thread = own_thread, .virtual_time = true}));
}

TEST(Jobs, TakeTurnsWithEachOtherAndWithCallbacks) {
  const Loop loop = VirtualLoop();
  const Instant start = loop.now();
  std::string story;
  const auto note = [&](char who) {
    story += fmt::format("{}{} ", who, (loop.now() - start) / 1s);
  };
  for (const auto& [who, pause] : {std::pair{'a', 2s}, std::pair{'b', 3s}}) {
    ASSERT_OK(loop.Spawn([&, who = who, pause = pause] {
      for (int round = 0; round < 2; ++round) {
        EXPECT_OK(loop.RunFor(pause));
        note(who);
      }
    }));
  }
  ASSERT_OK(loop.Schedule(4s, [&, caller = std::this_thread::get_id()] {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    note('c');
  }));
  EXPECT_EQ(story, "");
  ASSERT_OK(loop.RunFor(6s));
  EXPECT_EQ(story, "a2 b3 c4 a4 b6 ");
}

TEST(Jobs, OneThatACallbackSpawnedWaitsForAConditionUnderPoll) {
  for (const bool virtual_time : {false, true}) {
    const Loop loop = Must(internal::LoopAccess::Create({.virtual_time = virtual_time}));
    bool rang = false;
    bool returned = false;
    const auto work = [&] {
      EXPECT_ERROR(loop.RunUntil([&] { return rang; }, 100us), kDeadlineExceeded);
      EXPECT_OK(loop.Schedule(100us, [&] { rang = true; }));
      EXPECT_OK(loop.RunUntil([&] { return rang; }, 1h));
      returned = true;
    };
    ASSERT_OK(loop.Schedule(0s, [&] { EXPECT_OK(loop.Spawn(work)); }));
    pollfd entry{.fd = Must(loop.Descriptor()), .events = POLLIN};
    while (!returned && poll(&entry, 1, 60'000) == 1) ASSERT_OK(loop.Poll());
    EXPECT_TRUE(returned && rang);
    ASSERT_OK(loop.Poll());
    EXPECT_EQ(poll(&entry, 1, 0), 0);
  }
}

TEST(Jobs, TheEndOfTheLoopCancelsOneThatWaitsAndDropsOneThatHasNotBegun) {
  absl::Status waited;
  const auto ran = std::make_shared<bool>(false);
  {
    const Loop loop = VirtualLoop();
    ASSERT_OK(loop.Spawn([&] { waited = loop.RunUntil([] { return false; }); }));
    ASSERT_OK(loop.RunFor(1s));
    ASSERT_OK(loop.Spawn([ran] { *ran = true; }));
  }
  EXPECT_ERROR(waited, kCancelled, "the loop has ended");
  EXPECT_FALSE(*ran);
  EXPECT_EQ(ran.use_count(), 1);
}

TEST(Jobs, OneMayDropTheLastHandlesOfALoopThatHasItsOwnThread) {
  internal::FakeAdapter adapter;
  std::promise<void> dropped_by_caller;
  std::promise<bool> closed;
  std::future<bool> was_closed = closed.get_future();
  const Loop spare = std::exchange(adapter.loop, VirtualLoop(/*own_thread=*/true));
  ASSERT_OK(adapter.loop.Spawn([&, al = adapter.OpenAl(), closed = std::move(closed)]() mutable {
    dropped_by_caller.get_future().wait();
    const Ca ca = Must(al.OpenCa("fake0"));
    al = {};
    closed.set_value(!ca.alive() && !adapter.device_open());
  }));
  adapter.loop = spare;
  dropped_by_caller.set_value();
  EXPECT_TRUE(was_closed.get());
}

TEST(Jobs, AreLimitedInNumber) {
  const Loop loop = VirtualLoop();
  size_t runs = 0;
  for (size_t count = 0; count < internal::Jobs::kJobsMax; ++count)
    ASSERT_OK(loop.Spawn([&] { ++runs; }));
  EXPECT_ERROR(loop.Spawn([] {}), kResourceExhausted, "1024 jobs");
  ASSERT_OK(loop.RunFor(0s));
  EXPECT_EQ(runs, internal::Jobs::kJobsMax);
  EXPECT_OK(loop.Spawn([] {}));
}

TEST(Jobs, AForkedChildLeavesThemToItsParent) {
  std::optional<Loop> loop = VirtualLoop();
  absl::Status waited = absl::UnknownError("");
  ASSERT_OK(loop->Spawn([&] { waited = loop->RunFor(2s); }));
  ASSERT_OK(loop->RunFor(1s));
  const pid_t child = fork();
  if (child == 0) {
    const bool refused = absl::IsFailedPrecondition(loop->Spawn([] {}));
    loop.reset();
    _exit(refused ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  ASSERT_OK(loop->RunFor(1s));
  EXPECT_OK(waited);
}

}  // namespace
}  // namespace madrigal
