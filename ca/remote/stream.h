// Frames in both directions over a socket, without ever blocking the loop.
#pragma once

#include "madrigal/al/internal/event_loop.h"
#include "madrigal/ca/remote/protocol.h"

namespace madrigal::remote {

struct Frame {
  Type type;
  uint32_t call;
  ByteView message;
};

// Used with the loop's lock held.
class Stream {
 public:
  // `on_ready` runs when there may be input or the peer may have gone. It may destroy the stream.
  static absl::StatusOr<std::unique_ptr<Stream>> Open(internal::EventLoop& loop,
                                                      internal::Descriptor socket,
                                                      absl::AnyInvocable<void()> on_ready);
  Stream(internal::EventLoop& loop, internal::Descriptor socket,
         absl::AnyInvocable<void()> on_ready);
  ~Stream();

  int descriptor() const { return socket_.get(); }
  size_t queued_bytes() const { return output_.size() - written_; }

  // The frames of one turn of the loop go out together.
  template <typename Message>
  void Put(const Message& message, uint32_t call = 0) {
    AppendFrame(output_, message, call);
    if (!awaits_room_ && !flush_.pending()) loop_.Post(flush_);
  }
  // Writes what the socket takes now. If the peer has gone, the next Fill() says so.
  void Flush();
  // The same, with `file` attached to the first byte.
  void FlushWithFile(int file);

  // Reads once. It fails when the peer has gone.
  absl::Status Fill();
  // The next whole frame, which is valid until Fill(). It fails if the frame is too long.
  absl::StatusOr<std::optional<Frame>> Next(size_t message_bytes_max);
  // Has `on_ready` run again, after others have had their turn.
  void ComeBack() { loop_.Schedule(ready_, Duration::zero()); }

 private:
  void OnReady();

  internal::EventLoop& loop_;
  const internal::Descriptor socket_;
  absl::AnyInvocable<void()> on_ready_;
  std::vector<uint8_t> input_;
  size_t taken_ = 0;
  size_t filled_ = 0;
  std::vector<uint8_t> output_;
  size_t written_ = 0;
  bool awaits_room_ = false;
  internal::Task ready_{[this] { OnReady(); }};
  internal::Task flush_{[this] { Flush(); }};
};

}  // namespace madrigal::remote
