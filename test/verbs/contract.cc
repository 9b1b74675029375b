// What goes right. contract_errors.cc has the rest.

#include "madrigal/test/verbs/contract.h"

namespace madrigal::testing_support {
namespace {

using enum WorkKind;
using enum WorkStatus;

TEST_P(RcContract, ASendOfAnySizeArrivesWholeAcrossTheEndOfThePsns) {
  constexpr size_t kSize = 700'001;
  RcEnd sender(ports.near, {}, kSize);
  RcEnd receiver(ports.far, {}, kSize + 1);
  Connect(sender, receiver, {.mtu = Mtu::k1024, .send_psn = 0xFF'FFF0, .receive_psn = 5});
  for (const uint32_t size : {1U, 1023U, 1024U, 1025U, 65'536U, 65'537U, 700'001U}) {
    FillWithPattern(sender.At(0, size), size);
    ASSERT_OK(receiver.qp.PostReceive(size, {receiver.SgeAt(0, kSize + 1)}));
    ASSERT_OK(sender.qp.PostSend({.id = 7}, {sender.SgeAt(0, size)}));
    EXPECT_EQ(receiver.Next(),
              (WorkCompletion{size, kSuccess, kReceive, receiver.qp.number(), size}));
    EXPECT_EQ(sender.Next(), (WorkCompletion{7, kSuccess, kSend, sender.qp.number()}));
    EXPECT_TRUE(SameBytes(receiver.At(0, size), sender.At(0, size))) << size;
    EXPECT_EQ(receiver.memory[size], 0);
  }
}

TEST_P(RcContract, ImmediateDataComesWithASendOrAWriteEvenIfThatIsEmpty) {
  Connect(near, far);
  FillWithPattern(near.memory, 1);
  for (uint64_t id = 0; id < 2; ++id) ASSERT_OK(far.qp.PostReceive(id, {far.SgeAt(0, 16)}));
  EXPECT_EQ(near.Run({.immediate = 0x0102'0304}, {}), kSuccess);
  EXPECT_EQ(far.Next(), (WorkCompletion{0, kSuccess, kReceive, far.qp.number(), 0, 0x0102'0304}));
  EXPECT_EQ(near.Run({.kind = kWrite, .remote = far.RemoteAt(100), .immediate = 9},
                     {near.SgeAt(0, 3000)}),
            kSuccess);
  EXPECT_EQ(far.Next(), (WorkCompletion{1, kSuccess, kReceiveOfWrite, far.qp.number(), 3000, 9}));
  EXPECT_TRUE(SameBytes(far.At(100, 3000), near.At(0, 3000)));
  EXPECT_EQ(far.WordAt(0), 0);
}

TEST_P(RcContract, PiecesAreGatheredAndScatteredInOrder) {
  RcEnd sender(ports.near, {.sges_max = 3});
  RcEnd receiver(ports.far, {.sges_max = 3});
  Connect(sender, receiver, {.mtu = Mtu::k256});
  FillWithPattern(sender.memory, 3);
  ASSERT_OK(receiver.qp.PostReceive(1, {receiver.SgeAt(2000, 1), receiver.SgeAt(0, 1000)}));
  EXPECT_EQ(sender.Run({}, {sender.SgeAt(900, 300), sender.SgeAt(10, 5), sender.SgeAt(3000, 400)}),
            kSuccess);
  EXPECT_EQ(receiver.Next().length, 705);
  EXPECT_EQ(receiver.memory[2000], sender.memory[900]);
  EXPECT_TRUE(SameBytes(receiver.At(0, 299), sender.At(901, 299)));
  EXPECT_TRUE(SameBytes(receiver.At(299, 5), sender.At(10, 5)));
  EXPECT_TRUE(SameBytes(receiver.At(304, 400), sender.At(3000, 400)));
}

TEST_P(RcContract, AReadSeesTheWriteBeforeItAndAFencedWriteSeesTheRead) {
  constexpr size_t kSize = 200'000;
  RcEnd active(ports.near, {}, 2 * kSize);
  RcEnd passive(ports.far, {}, 2 * kSize);
  Connect(active, passive);
  FillWithPattern(active.At(0, kSize), 5);
  const Sge copy = active.SgeAt(kSize, kSize);
  ASSERT_OK(active.qp.PostSend({0, kWrite, passive.RemoteAt(0)}, {active.SgeAt(0, kSize)}));
  ASSERT_OK(active.qp.PostSend({1, kRead, passive.RemoteAt(0)}, {copy}));
  ASSERT_OK(active.qp.PostSend(
      {.id = 2, .kind = kWrite, .remote = passive.RemoteAt(kSize), .fenced = true}, {copy}));
  for (const auto& [id, kind] : {std::pair(0U, kWrite), {1U, kRead}, {2U, kWrite}})
    EXPECT_EQ(active.Next(), (WorkCompletion{id, kSuccess, kind, active.qp.number()}));
  EXPECT_TRUE(SameBytes(passive.At(kSize, kSize), active.At(0, kSize)));
  EXPECT_TRUE(passive.HasNoCompletion());
}

TEST_P(RcContract, AtomicsBringBackTheEarlierValue) {
  Connect(near, far, {.initiator_depth = 2});
  // The word is set and read from afar, since TSan cannot see the order that the fabric gives.
  const RemoteMemory word = far.RemoteAt(8);
  near.WordAt(32) = 40;
  EXPECT_EQ(near.Run({0, kWrite, word}, {near.SgeAt(32, 8)}), kSuccess);
  const WorkRequest requests[] = {
      {.kind = kFetchAdd, .remote = word, .swap_or_add = 2},
      {.kind = kCompareSwap, .remote = word, .compare = 41, .swap_or_add = 7},
      {.kind = kCompareSwap, .remote = word, .compare = 42, .swap_or_add = UINT64_MAX},
      {.kind = kFetchAdd, .remote = word, .swap_or_add = 4}};
  for (size_t index = 0; index < 4; ++index)
    ASSERT_OK(near.qp.PostSend(requests[index], {near.SgeAt(8 * index, 8)}));
  for (size_t index = 0; index < 4; ++index) EXPECT_EQ(near.Next().status, kSuccess);
  EXPECT_EQ(near.Run({0, kRead, word}, {near.SgeAt(32, 8)}), kSuccess);
  EXPECT_EQ((std::array{near.WordAt(0), near.WordAt(8), near.WordAt(16), near.WordAt(24),
                        near.WordAt(32)}),
            (std::array<uint64_t, 5>{40, 42, 42, UINT64_MAX, 3}));
}

TEST_P(RcContract, InlinedBytesNeedNoKeyAndAreCopiedAtOnce) {
  const RcEnd sender(ports.near, {.inline_bytes_max = 32});
  Connect(sender, far);
  uint64_t word = 1234;
  ASSERT_OK(sender.qp.PostSend({.inlined = true}, {{reinterpret_cast<uintptr_t>(&word), 8}}));
  word = 0;
  // It comes only now, so the sender has had to wait for it.
  ASSERT_OK(far.qp.PostReceive(0, {far.SgeAt(0, 8)}));
  EXPECT_EQ(far.Next().status, kSuccess);
  EXPECT_EQ(far.WordAt(0), 1234);
  EXPECT_ERROR(sender.qp.PostSend({.inlined = true}, {near.SgeAt(0, 4000)}), kInvalidArgument,
               "inline");
}

TEST_P(RcContract, AQueueHasRoomAgainOnlyWhenACompletionHasBeenTaken) {
  RcEnd writer(ports.near, {.send_depth = 4, .receive_depth = 1});
  Connect(writer, far);
  for (uint64_t round = 0; round < 3; ++round) {
    WorkRequest write{.kind = kWrite, .remote = far.RemoteAt(0)};
    for (write.id = 0; write.id < 4; ++write.id) {
      write.signaled = write.id == 3;
      ASSERT_OK(writer.qp.PostSend(write, {writer.SgeAt(0, 8)}));
    }
    EXPECT_ERROR(writer.qp.PostSend(write, {}), kResourceExhausted, "full");
    EXPECT_EQ(writer.Next().id, 3);
    EXPECT_TRUE(writer.HasNoCompletion());
  }
  EXPECT_OK(writer.qp.PostReceive(0, {}));
  EXPECT_ERROR(writer.qp.PostReceive(1, {}), kResourceExhausted);
}

TEST_P(RcContract, ACallbackGetsEveryCompletionInOrderAndMayPostMore) {
  constexpr uint64_t kCount = 300;
  std::vector<uint64_t> ids;
  std::optional<RcEnd> writer;
  const auto write = [&](uint64_t id) {
    if (id < kCount) {
      EXPECT_OK(writer->qp.PostSend({id, kWrite, far.RemoteAt(0)}, {writer->SgeAt(0, 8)}));
    }
  };
  const auto on_completion = [&](const WorkCompletion& completion) {
    EXPECT_EQ(completion.status, kSuccess);
    EXPECT_EQ(completion.id, ids.size());
    ids.push_back(completion.id);
    write(completion.id + 100);
  };
  writer.emplace(ports.near,
                 RcQpOptions{Must(Cq::Create(ports.near.ca(), {.on_completion = on_completion}))});
  Connect(*writer, far);
  for (uint64_t id = 0; id < 100; ++id) write(id);
  EXPECT_OK(ports.near.loop().RunUntil([&] { return ids.size() == kCount; }, kPatience));
  EXPECT_ERROR(writer->cq.Wait(), kFailedPrecondition, "callback");
}

TEST_P(RcContract, QpsShareAnSrqWhichSaysWhenItRunsLow) {
  const Srq srq = Must(Srq::Create(ports.far.pd(), {.depth = 4, .on_event = far.Noter()}));
  const RcEnd first(ports.far, {.send_cq = far.cq, .srq = srq});
  const RcEnd second(ports.far, {.send_cq = far.cq, .srq = srq});
  RcEnd other(ports.near);
  Connect(near, first);
  Connect(other, second);
  EXPECT_ERROR(first.qp.PostReceive(0, {}), kFailedPrecondition, "SRQ");
  for (uint64_t id = 0; id < 4; ++id) ASSERT_OK(srq.PostReceive(id, {far.SgeAt(8 * id, 8)}));
  EXPECT_ERROR(srq.PostReceive(4, {}), kResourceExhausted);
  ASSERT_OK(srq.SetLimit(2));
  for (uint64_t id = 0; id < 3; ++id) {
    RcEnd& sender = id == 1 ? other : near;
    sender.WordAt(0) = 100 + id;
    EXPECT_EQ(sender.Run({}, {sender.SgeAt(0, 8)}), kSuccess);
    EXPECT_EQ(far.Next(),
              (WorkCompletion{id, kSuccess, kReceive, (id == 1 ? second : first).qp.number(), 8}));
    EXPECT_EQ(far.WordAt(8 * id), 100 + id);
  }
  EXPECT_TRUE(far.Hears(AsyncEvent::kSrqLimitReached));
  EXPECT_OK(srq.PostReceive(4, {}));
  EXPECT_ERROR(srq.Destroy(), kFailedPrecondition, "in use by RcQp");
}

TEST_P(RcContract, AResetQpGivesBackItsRequestsAndConnectsAgain) {
  EXPECT_ERROR(near.qp.PostSend({}, {}), kFailedPrecondition, "not connected");
  for (uint64_t round = 0; round < 2; ++round) {
    EXPECT_EQ(Must(near.qp.QueryState()), QpState::kInit);
    for (uint64_t id = 0; id < 2; ++id) ASSERT_OK(far.qp.PostReceive(id, {far.SgeAt(0, 8)}));
    Connect(near, far);
    EXPECT_EQ(Must(near.qp.QueryState()), QpState::kReadyToSend);
    EXPECT_ERROR(near.ConnectTo(far, {.peer = ports.to_far}), kFailedPrecondition, "reset");
    EXPECT_EQ(near.Run({}, {near.SgeAt(0, 8)}), kSuccess);
    ASSERT_OK(near.qp.Reset());
    ASSERT_OK(far.qp.Reset());
    EXPECT_EQ(far.Next(), (WorkCompletion{0, kSuccess, kReceive, far.qp.number(), 8}));
    EXPECT_EQ(far.Next(), (WorkCompletion{1, kFlushed, kReceive, far.qp.number()}));
    EXPECT_TRUE(far.HasNoCompletion());
  }
}

TEST_P(RcContract, ADestroyedQpCompletesEachRequestOnceAndFreesItsCq) {
  Connect(near, far);
  for (uint64_t id = 0; id < 3; ++id)
    ASSERT_OK(near.qp.PostSend({.id = id, .signaled = id != 1}, {}));
  EXPECT_ERROR(near.cq.Destroy(), kFailedPrecondition, "in use by RcQp");
  EXPECT_ERROR(near.cq.DestroyAsync(), kFailedPrecondition, "in use by RcQp");
  ASSERT_OK(near.qp.Destroy());
  for (const uint64_t id : {0U, 2U})
    EXPECT_EQ(near.Next(), (WorkCompletion{id, kFlushed, kSend, near.qp.number()}));
  EXPECT_TRUE(near.HasNoCompletion());
  EXPECT_ERROR(near.qp.PostSend({}, {}), kFailedPrecondition, "destroyed");
  EXPECT_ERROR(near.qp.PostReceive(0, {}), kFailedPrecondition, "destroyed");
  EXPECT_OK(near.cq.Destroy());
  EXPECT_ERROR(near.cq.Poll({}), kFailedPrecondition, "destroyed");
}

TEST_P(RcContract, ClosingAnAdapterReleasesEverythingAndEndsEveryRequest) {
  std::vector<uint64_t> flushed;
  const auto note = [&](const WorkCompletion& completion) { flushed.push_back(completion.id); };
  // The CQ is newer than the domain, so the order of age alone would take it before its QP.
  const Cq cq = Must(Cq::Create(ports.near.ca(), {.on_completion = note}));
  const Srq srq = Must(Srq::Create(Must(ports.near.ca().AllocatePd())));
  const RcEnd with_srq(ports.near, {.send_cq = cq, .srq = srq});
  const RcEnd plain(ports.near, {.send_cq = near.cq, .receive_cq = cq});
  for (uint64_t id = 0; id < 3; ++id) ASSERT_OK(plain.qp.PostReceive(id, {}));
  ASSERT_OK(ports.near.ca().Destroy());
  EXPECT_EQ(flushed, (std::vector<uint64_t>{0, 1, 2}));
  EXPECT_FALSE(cq.alive() || srq.alive() || plain.qp.alive() || plain.mr.alive());
  EXPECT_FALSE(Contains(Must(ports.near.al().DumpTree()), "Verbs"));
}

}  // namespace
}  // namespace madrigal::testing_support
