// What Cq, Mr, Srq and RcQp do as members of the tree, whatever their provider.

#include <thread>

#include "madrigal/al/internal/access.h"
#include "madrigal/al/trace/trace.h"
#include "madrigal/test/support/sa_helpers.h"
#include "madrigal/test/support/served_fabric.h"
#include "madrigal/test/verbs/rc_end.h"

namespace madrigal::testing_support {
namespace {

class Handles : public testing::Test {
 protected:
  const Fabric fabric = Must(Fabric::Open("demo"));
  const Port port = Must(fabric.OpenPort());
};

TEST_F(Handles, ACqStaysForItsQpAndEverythingGoesWithTheLastHandle) {
  const std::string before = Must(port.al().DumpTree());
  {
    const RcQp qp = Must(RcQp::Create(port.pd(), 1, {Must(Cq::Create(port.ca()))}));
    EXPECT_OK(qp.PostReceive(0, {}));
    EXPECT_TRUE(Contains(Must(port.al().DumpTree()), " uses Cq#"));
  }
  ASSERT_OK(port.loop().RunFor(1ms));
  EXPECT_EQ(Must(port.al().DumpTree()), before);
}

TEST_F(Handles, WhatCannotBeMadeSaysWhyAndLeavesNothing) {
  const Cq cq = Must(Cq::Create(port.ca()));
  const Port other = Must(fabric.OpenPort({}, Host(5)));
  const std::string before = Must(port.al().DumpTree());
  EXPECT_ERROR(Cq::Create(port.ca(), {.size = 0}), kInvalidArgument, "size 0");
  EXPECT_ERROR(Cq::Create(port.ca(), {.size = UINT32_MAX}), kInvalidArgument, "size");
  EXPECT_ERROR(Cq::Create(Must(fabric.OpenPort({}, "leaf0000")).ca()), kFailedPrecondition,
               "switch");
  EXPECT_ERROR(Srq::Create(port.pd(), {.depth = UINT32_MAX}), kInvalidArgument, "SRQ");
  EXPECT_ERROR(Mr::Register(port.pd(), {}, {}), kInvalidArgument, "empty");
  EXPECT_ERROR(Mr::Register(port.pd(), {reinterpret_cast<uint8_t*>(4096), 1}, {}), kInvalidArgument,
               "register");
  EXPECT_ERROR(RcQp::Create(port.pd(), 1, {}), kInvalidArgument, "send_cq");
  EXPECT_ERROR(RcQp::Create(port.pd(), 2, {cq}), kNotFound, "no port 2");
  EXPECT_ERROR(RcQp::Create(port.pd(), 1, {.send_cq = cq, .send_depth = UINT32_MAX}),
               kInvalidArgument, "sizes");
  EXPECT_ERROR(RcQp::Create(other.pd(), 1, {cq}), kInvalidArgument, "different adapters");
  EXPECT_ERROR(RcQp::Create(port.pd(), 1, {.send_cq = cq, .srq = Must(Srq::Create(other.pd()))}),
               kInvalidArgument, "different adapters");
  ASSERT_OK(port.loop().RunFor(1ms));
  EXPECT_EQ(Must(port.al().DumpTree()), before);
}

TEST_F(Handles, AWrongConnectionOrRequestIsNamedAndHarmsNothing) {
  RcEnd end(port);
  EXPECT_ERROR(end.qp.Connect({.peer = {.lid = Lid{1}}}), kInvalidArgument, "peer.qp");
  EXPECT_ERROR(end.qp.Connect({.peer = {.qp = 256}}), kInvalidArgument, "LID");
  EXPECT_ERROR(end.ConnectTo(end, {.retries = 8}), kInvalidArgument,
               "retries must be from 0 to 7, not 8");
  EXPECT_ERROR(end.ConnectTo(end, {.send_psn = 1 << 24}), kInvalidArgument, "send_psn");
  EXPECT_ERROR(end.ConnectTo(end, {.initiator_depth = 17}), kInvalidArgument, "reads");
  ASSERT_OK(end.ConnectTo(end));
  EXPECT_ERROR(end.qp.PostSend({.kind = WorkKind::kReceive}, {}), kInvalidArgument, "PostReceive");
  EXPECT_ERROR(end.qp.PostSend({.kind = WorkKind::kRead, .immediate = 1}, {}), kInvalidArgument,
               "immediate");
  EXPECT_ERROR(end.qp.PostSend({}, {end.SgeAt(0, 1), end.SgeAt(0, 1)}), kInvalidArgument, "pieces");
  EXPECT_EQ(end.Run({0, WorkKind::kWrite, end.RemoteAt(8)}, {end.SgeAt(0, 8)}),
            WorkStatus::kSuccess);
  EXPECT_TRUE(end.HasNoCompletion());
}

TEST_F(Handles, AnEmptyOneIsSafeToCall) {
  EXPECT_ERROR(Cq().Poll({}), kFailedPrecondition, "empty");
  EXPECT_ERROR(Cq().Wait(), kFailedPrecondition, "empty");
  EXPECT_ERROR(Srq().PostReceive(0, {}), kFailedPrecondition, "empty");
  EXPECT_ERROR(RcQp().PostSend({}, {}), kFailedPrecondition, "empty");
  EXPECT_EQ(RcQp().number(), 0);
  EXPECT_EQ(Mr().SgeOf({}), Sge());
}

TEST_F(Handles, ACallbackMayDestroyItsQpButNotWait) {
  RcQp qp;
  std::vector<WorkStatus> statuses;
  const Cq polled = Must(Cq::Create(port.ca()));
  const auto on_completion = [&](const WorkCompletion& completion) {
    statuses.push_back(completion.status);
    EXPECT_ERROR(polled.Wait(), kFailedPrecondition, "callback");
    qp = {};
  };
  qp = Must(
      RcQp::Create(port.pd(), 1, {Must(Cq::Create(port.ca(), {.on_completion = on_completion}))}));
  ASSERT_OK(qp.Connect({.peer = {.lid = Must(port.Query()).lid, .qp = qp.number()}}));
  ASSERT_OK(qp.PostSend({.kind = WorkKind::kWrite}, {}));
  ASSERT_OK(qp.PostReceive(0, {}));
  ASSERT_OK(port.loop().RunFor(1ms));
  EXPECT_EQ(statuses, (std::vector{WorkStatus::kSuccess, WorkStatus::kFlushed}));
}

TEST_F(Handles, CallsAndFailuresAreTraced) {
  RcEnd end(port);
  ASSERT_OK(end.ConnectTo(end));
  std::string text;
  trace::SetOutput([&](std::string_view lines) { text += lines; });
  ASSERT_OK(trace::Select("al"));
  EXPECT_EQ(end.Run({5, WorkKind::kWrite}, {end.SgeAt(0, 8)}), WorkStatus::kFlushed);
  EXPECT_TRUE(end.Hears(AsyncEvent::kQpAccessError));
  ASSERT_OK(end.qp.Reset());
  ASSERT_OK(end.ConnectTo(end));
  EXPECT_EQ(end.Run({.id = 6}, {Sge{.length = 1}}), WorkStatus::kLocalProtectionError);
  ASSERT_OK(trace::Select(""));
  trace::Flush();
  trace::SetOutput(nullptr);
  for (const char* part :
       {"RcQp::PostSend", "Cq::Wait", "event=QP_ACCESS_ERR", "id=6 status=LOC_PROT_ERR"})
    EXPECT_TRUE(Contains(text, part));
}

TEST(Recording, HasNoQueuePairs) {
  const std::string path = TestFolder() + "/verbs.trace";
  ASSERT_OK(trace::StartRecording(path, {.selection = "mad:event"}));
  EXPECT_OK(Cq::Create(Must(Must(Fabric::Open("demo")).OpenPort()).ca()));
  ASSERT_OK(trace::StopRecording());
  EXPECT_ERROR(Cq::Create(Must(Must(Fabric::Open("replay:" + path)).OpenPort()).ca()),
               kUnimplemented);
}

TEST(Threads, PostingAndPollingGoOnWhileTheLoopIsLocked) {
  const ServedFabric served;
  RcEnd end(Must(served.Connect().OpenPort()));
  ASSERT_OK(end.ConnectTo(end));
  const internal::EventLoop::Guard guard(internal::HandleAccess::LoopOf(end.port.loop()));
  std::thread([&] {
    ASSERT_OK(end.qp.PostReceive(0, {end.SgeAt(8, 8)}));
    ASSERT_OK(end.qp.PostSend({}, {end.SgeAt(0, 8)}));
    for (int count = 0; count < 2; ++count)
      EXPECT_TRUE(WaitFor([&] { return !end.HasNoCompletion(); }));
  }).join();
}

// Each thread counts the requests that were taken and the completions that it got.
void RaceWithDestroying(const Fabric& fabric) {
  const Port port = Must(fabric.OpenPort());
  const Cq cq = Must(Cq::Create(port.ca()));
  const RcQp qp = Must(RcQp::Create(port.pd(), 1, {cq}));
  ASSERT_OK(qp.Connect({.peer = {.lid = Must(port.Query()).lid, .qp = qp.number()}}));
  std::atomic<size_t> posted = 0;
  std::atomic<size_t> completed = 0;
  const auto poll = [&] {
    std::array<WorkCompletion, 256> completions;
    completed += Must(cq.Poll(completions));
  };
  const auto work = [&] {
    for (absl::Status status; !absl::IsFailedPrecondition(status); poll()) {
      status = qp.PostSend({.kind = WorkKind::kWrite}, {});
      posted += status.ok() ? 1 : 0;
    }
  };
  std::array threads{std::thread(work), std::thread(work)};
  EXPECT_TRUE(WaitFor([&] { return completed > 500; }));
  EXPECT_OK(qp.Destroy());
  for (std::thread& thread : threads) thread.join();
  poll();
  EXPECT_EQ(completed, posted);
}

TEST(Threads, EachRequestCompletesOnceThoughItsQpIsDestroyedMeanwhile) {
  RaceWithDestroying(Must(Fabric::Open("demo", {.own_thread = true, .real_time = true})));
  const ServedFabric served;
  RaceWithDestroying(served.Connect({.own_thread = true}));
}

}  // namespace
}  // namespace madrigal::testing_support
