#include "madrigal/ca/protocol/blocking_client.h"

#include "madrigal/ca/protocol/socket_path.h"

namespace madrigal::remote {

size_t AwaitBytes(int socket, ByteSpan bytes, internal::Descriptor* file) {
  while (true) {
    const ssize_t count = ReceiveWithFile(socket, bytes, file);
    if (count >= 0) return static_cast<size_t>(count);
    if (errno != EAGAIN && errno != EINTR) return 0;
    pollfd watched{socket, POLLIN, 0};
    if (poll(&watched, 1, kTimeoutSeconds * 1000) == 0) return 0;
  }
}

auto BlockingClient::Greet(std::string from) -> Result<Hello> {
  Result<Hello> reply = Finish<Hello>(client_.AppendHello(output_, std::move(from)), nullptr);
  if (reply && reply->answer) client_.NoteWelcome(*reply->answer);
  return reply;
}

bool BlockingClient::HasEnded() const { return HasHungUp(socket_.get()); }

void BlockingClient::HangUp() const { shutdown(socket_.get(), SHUT_RDWR); }

std::optional<ByteView> BlockingClient::Exchange(uint32_t call, internal::Descriptor* file) {
  // A daemon that turns a client away says why and hangs up, so a failed write is no reason to
  // stop.
  for (ByteView rest = output_; !rest.empty();) {
    const ssize_t count = send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) break;
    if (count > 0) rest = rest.subspan(static_cast<size_t>(count));
  }
  output_.clear();
  while (true) {
    while (const std::optional<Frame> frame = input_.Next()) {
      if (client_.CallAnsweredBy(*frame) == call) return frame->message;
    }
    const size_t count = AwaitBytes(socket_.get(), input_.MakeRoom(), file);
    if (count == 0) return std::nullopt;
    input_.NoteRead(count);
  }
}

}  // namespace madrigal::remote
