#include "madrigal/test/daemon/relay.h"

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/protocol/frames.h"
#include "madrigal/ca/protocol/socket_path.h"

namespace madrigal::testing_support {
namespace {

void WriteRelayedFrame(int socket, const RelayedFrame& frame) {
  std::vector<uint8_t> bytes;
  internal::Encoder(bytes).Put(
      remote::FrameHeader{static_cast<uint32_t>(frame.message.size()), frame.type, frame.call});
  bytes.insert(bytes.end(), frame.message.begin(), frame.message.end());
  send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

void CarryFrames(int from, int to, const Relay::Filter& filter) {
  constexpr remote::Type kUnknownType{0xFF};
  remote::FrameReader input;
  while (true) {
    const ByteSpan room = input.MakeRoom();
    const ssize_t count = recv(from, room.data(), room.size(), 0);
    if (count <= 0) break;
    input.NoteRead(static_cast<size_t>(count));
    while (const std::optional<remote::Frame> next = input.Next()) {
      const RelayedFrame frame{next->type == remote::Type::kOpenRings ? kUnknownType : next->type,
                               next->call,
                               {next->message.begin(), next->message.end()}};
      for (const RelayedFrame& each : filter ? filter(frame) : std::vector{frame})
        WriteRelayedFrame(to, each);
    }
  }
  shutdown(to, SHUT_RDWR);
}

}  // namespace

Relay::Relay(std::string daemon_socket, Filter to_daemon, Filter to_client)
    : daemon_socket_(std::move(daemon_socket)),
      to_daemon_(std::move(to_daemon)),
      to_client_(std::move(to_client)),
      file_(Must(daemon::SocketFile::Reserve(path_))),
      listener_(Must(file_->Publish(0600, std::nullopt))) {}

Relay::~Relay() { shutdown(listener_, SHUT_RDWR); }

void Relay::Accept() {
  for (pollfd watched{listener_, POLLIN, 0}; poll(&watched, 1, -1) > 0;) {
    const int client = sockets_.emplace_back(accept(listener_, nullptr, nullptr)).get();
    if (client < 0) return;
    const int daemon = sockets_.emplace_back(remote::ConnectTo(daemon_socket_)).get();
    carriers_.emplace_back(CarryFrames, client, daemon, std::cref(to_daemon_));
    carriers_.emplace_back(CarryFrames, daemon, client, std::cref(to_client_));
  }
}

}  // namespace madrigal::testing_support
