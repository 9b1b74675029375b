#include "madrigal/tools/dropin/umad/session.h"

#include <poll.h>

#include <atomic>
#include <cstdio>

#include <infiniband/umad.h>

#include "madrigal/ca/protocol/socket_path.h"

namespace madrigal::umad {
namespace {

using absl::StatusCode;
using internal::Descriptor;

// The program can only show an errno, so the cause goes to standard error.
void Complain(const std::string& text) {
  std::fprintf(stderr, "madrigal's libibumad: %s\n", text.c_str());
}

int ErrorNumberOf(StatusCode code) {
  switch (code) {
    case StatusCode::kPermissionDenied:
      return EACCES;
    case StatusCode::kResourceExhausted:
      return ENOMEM;
    case StatusCode::kNotFound:
      return ENODEV;
    case StatusCode::kInvalidArgument:
    case StatusCode::kAlreadyExists:
      return EINVAL;
    default:
      return EIO;
  }
}

}  // namespace

bool ReadExactly(int socket, ByteSpan bytes, Descriptor* file) {
  while (!bytes.empty()) {
    const ssize_t count = remote::ReceiveWithFile(socket, bytes, file);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) return false;
    if (count > 0) bytes = bytes.subspan(static_cast<size_t>(count));
    pollfd watched{socket, POLLIN, 0};
    if (count < 0 && poll(&watched, 1, remote::kTimeoutSeconds * 1000) == 0) return false;
  }
  return true;
}

std::unique_ptr<DaemonSession> DaemonSession::Open() {
  const char* fabric = std::getenv("MADRIGAL_FABRIC");
  const std::optional<std::string> path =
      remote::SocketNamedBy(fabric != nullptr && *fabric != '\0' ? fabric : "daemon");
  Descriptor socket = path ? remote::ConnectTo(*path) : Descriptor();
  if (!socket.valid()) {
    const int cause = path ? errno : EINVAL;
    static std::atomic<bool> said = false;
    if (!said.exchange(true)) {
      Complain(path ? "cannot reach a daemon at " + *path + ": " + std::strerror(cause)
                    : "MADRIGAL_FABRIC must be daemon[:SOCKET]; 'madrigal exec' sees to that");
    }
    errno = cause;
    return nullptr;
  }
  auto session = std::make_unique<DaemonSession>(std::move(socket));
  const auto welcome = session->Call(remote::Hello{.from = remote::CompleteAttachmentName("")});
  if (!welcome) return nullptr;
  session->welcome_ = *welcome;
  return session;
}

bool DaemonSession::Exchange(Descriptor* file) {
  // A daemon that turns a client away says why and hangs up, so a failed write is no reason to
  // stop.
  for (ByteView rest = buffer_; !rest.empty();) {
    const ssize_t count = send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) break;
    if (count > 0) rest = rest.subspan(static_cast<size_t>(count));
  }
  while (true) {
    buffer_.resize(remote::FrameHeader::kSize);
    if (!ReadExactly(socket_.get(), buffer_, file)) return false;
    const remote::FrameHeader header = *remote::Decode<remote::FrameHeader>(buffer_);
    buffer_.resize(header.size);
    if (!ReadExactly(socket_.get(), buffer_)) return false;
    if (header.type == remote::Type::kReply) return true;
  }
}

bool DaemonSession::HasEnded() const { return remote::HasHungUp(socket_.get()); }

void DaemonSession::NoteFailure(remote::Type request, const remote::EncodedStatus* outcome) {
  // A reply that came late would be taken for the next call's.
  if (outcome == nullptr) shutdown(socket_.get(), SHUT_RDWR);
  const int cause = outcome != nullptr ? ErrorNumberOf(outcome->code) : EPIPE;
  const std::string text = outcome != nullptr ? outcome->message : "the daemon has gone";
  // A kernel is silent about a bad argument, and a program may be trying things out.
  const bool worth_saying = (cause != EINVAL && cause != ENODEV) ||
                            request == remote::Type::kHello ||
                            request == remote::Type::kRegisterMethods || umad_debug(-1) > 0;
  if (worth_saying && std::exchange(last_complaint_, text) != text) Complain(text);
  errno = cause;
}

}  // namespace madrigal::umad
