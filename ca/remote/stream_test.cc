#include "madrigal/ca/remote/stream.h"

#include <numeric>

#include "madrigal/al/testing/status_matchers.h"

namespace madrigal::remote {
namespace {

// Two streams on one loop. The far one collects the MADs that the near one sends.
class StreamTest : public testing::TestWithParam<bool /*uses_rings*/> {
 protected:
  StreamTest() {
    std::array<int, 2> sockets{};
    EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets.data()), 0);
    near = Must(Stream::Open(event_loop, internal::Descriptor(sockets[0]), [] {}));
    far = Must(Stream::Open(event_loop, internal::Descriptor(sockets[1]), [this] { Collect(); }));
    if (!GetParam()) return;
    internal::Descriptor file;
    far->UseRings(SharedRings::Create(file));
    near->UseRings(SharedRings::Map(file));
  }

  void Collect() {
    failure = far->Fill();
    while (failure.ok()) {
      const absl::StatusOr<std::optional<Frame>> frame = far->Next(message_bytes_max);
      failure = frame.status();
      if (!frame.ok() || !*frame) break;
      const ByteView mad = Decode<Send>((*frame)->message).value().mad;
      arrived.emplace_back(mad.begin(), mad.end());
    }
  }
  bool Await(absl::FunctionRef<bool()> done) const {
    return event_loop.Await(done, event_loop.now() + 30s);
  }

  const Loop loop = Must(internal::LoopAccess::Create());
  internal::EventLoop& event_loop = internal::LoopAccess::EventLoopOf(loop);
  const internal::EventLoop::Guard guard{event_loop};
  std::unique_ptr<Stream> near;
  std::unique_ptr<Stream> far;
  size_t message_bytes_max = SIZE_MAX;
  std::vector<std::vector<uint8_t>> arrived;
  absl::Status failure;
};

TEST_P(StreamTest, FramesOfAnySizeArriveWholeAndInOrder) {
  std::vector<std::vector<uint8_t>> sent;
  for (const size_t size : {0U, 256U, 3U << 20, 1U, Ring::kCapacity, 256U}) {
    std::vector<uint8_t>& mad = sent.emplace_back(size);
    std::iota(mad.begin(), mad.end(), static_cast<uint8_t>(sent.size()));
    near->Put(Send{.mad = mad});
  }
  EXPECT_GT(near->queued_bytes(), 0U);
  ASSERT_TRUE(Await([&] { return arrived.size() == sent.size(); }));
  EXPECT_TRUE(arrived == sent);
  EXPECT_EQ(near->queued_bytes(), 0U);
}

TEST_P(StreamTest, AFrameThatIsTooLongIsRefusedByItsHeader) {
  message_bytes_max = 1000;
  std::vector<uint8_t> header;
  internal::Encoder(header).Put(FrameHeader{1001, Type::kSend});
  near->PutFrames(header);
  ASSERT_TRUE(Await([&] { return !failure.ok(); }));
  EXPECT_ERROR(failure, kInvalidArgument, "1001 bytes");
}

TEST_P(StreamTest, WhatWasQueuedArrivesBeforeTheEnd) {
  near->Put(Send());
  near.reset();
  ASSERT_TRUE(Await([&] { return !failure.ok(); }));
  EXPECT_EQ(arrived.size(), 1U);
  EXPECT_ERROR(failure, kUnavailable, "closed");
}

INSTANTIATE_TEST_SUITE_P(SocketAndRings, StreamTest, testing::Bool());

}  // namespace
}  // namespace madrigal::remote
