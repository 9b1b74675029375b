// The client's side of the protocol: the greeting, the agreed features and the numbers of calls.
//
// It does no I/O. BlockingClient drives it for programs without a loop, and DaemonLink for the
// library.
#pragma once

#include "madrigal/ca/protocol/frames.h"

namespace madrigal::remote {

// Nothing if the reply has neither an answer nor an error.
template <typename Request>
std::optional<Reply<typename Request::Answer>> DecodeReply(ByteView message) {
  auto reply = Decode<Reply<typename Request::Answer>>(message);
  if (reply && !reply->answer && reply->outcome.ok()) reply.reset();
  return reply;
}

class Client {
 public:
  // Each appends a call's frame, and returns the call's number. A connection begins with Hello.
  uint32_t AppendHello(std::vector<uint8_t>& output, std::string from) {
    hello_call_ = AppendCall(output, Hello{.from = std::move(from), .features = kKnownFeatures});
    return hello_call_;
  }
  template <typename Request>
  uint32_t AppendCall(std::vector<uint8_t>& output, const Request& request) {
    if (++last_call_ == 0) ++last_call_;
    AppendFrame(output, request, last_call_);
    return last_call_;
  }

  // The number of the call that the frame answers, or 0 if it is no reply. A daemon turns a client
  // away before it has read the Hello, so that reply has no number.
  uint32_t CallAnsweredBy(const Frame& frame) const {
    if (frame.type != Type::kReply) return 0;
    return frame.call != 0 ? frame.call : hello_call_;
  }

  void NoteWelcome(const Hello::Answer& welcome) {
    welcome_ = welcome;
    welcome_.features &= kKnownFeatures;
  }
  const Hello::Answer& welcome() const { return welcome_; }
  bool HasAgreedOn(Feature feature) const { return Includes(welcome_.features, feature); }

 private:
  uint32_t last_call_ = 0;
  uint32_t hello_call_ = 0;
  Hello::Answer welcome_;
};

}  // namespace madrigal::remote
