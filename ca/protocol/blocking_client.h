// A connection for a program that has no loop. Each call waits on the socket for its reply.
#pragma once

#include <mutex>

#include "madrigal/al/base/descriptor.h"
#include "madrigal/ca/protocol/client.h"

namespace madrigal::remote {

// Any thread may call, and calls take turns. Frames other than replies are dropped.
class BlockingClient {
 public:
  // Empty if the daemon has gone, has not answered in time or has answered with nonsense. The
  // connection has then ended.
  template <typename Request>
  using Result = std::optional<Reply<typename Request::Answer>>;

  explicit BlockingClient(internal::Descriptor socket) : socket_(std::move(socket)) {}

  // The first call, which must return before another thread makes one.
  Result<Hello> Greet(std::string from);
  const Hello::Answer& welcome() const { return client_.welcome(); }
  bool HasEnded() const;
  int descriptor() const { return socket_.get(); }

  // `file` gets the one that comes with the reply.
  template <typename Request>
  Result<Request> Call(const Request& request, internal::Descriptor* file = nullptr) {
    const std::scoped_lock lock(mutex_);
    return Finish<Request>(client_.AppendCall(output_, request), file);
  }

 private:
  template <typename Request>
  Result<Request> Finish(uint32_t call, internal::Descriptor* file) {
    const std::optional<ByteView> message = Exchange(call, file);
    Result<Request> reply = message ? DecodeReply<Request>(*message) : std::nullopt;
    if (!reply) HangUp();
    return reply;
  }
  // Sends the output, and returns the reply to `call`.
  std::optional<ByteView> Exchange(uint32_t call, internal::Descriptor* file);
  void HangUp() const;

  const internal::Descriptor socket_;
  std::mutex mutex_;
  Client client_;
  std::vector<uint8_t> output_;
  FrameReader input_;
};

// Waits as long as a daemon may take, and returns how many bytes came. 0 if the socket ends first.
size_t AwaitBytes(int socket, ByteSpan bytes, internal::Descriptor* file = nullptr);

}  // namespace madrigal::remote
