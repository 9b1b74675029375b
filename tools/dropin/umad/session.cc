#include "madrigal/tools/dropin/umad/session.h"

#include <atomic>
#include <cstdio>

#include <infiniband/umad.h>

#include "madrigal/ca/encoding/attributes.h"
#include "madrigal/ca/protocol/error_number.h"
#include "madrigal/ca/protocol/socket_path.h"

namespace madrigal::umad {
namespace {

using internal::Descriptor;

// The program can only show an errno, so the cause goes to standard error.
void Complain(const std::string& text) {
  std::fprintf(stderr, "madrigal's libibumad: %s\n", text.c_str());
}

}  // namespace

std::unique_ptr<DaemonSession> DaemonSession::Open() {
  const std::optional<std::string> path = remote::SocketOfEnvironment();
  Descriptor socket = path ? remote::ConnectTo(*path) : Descriptor();
  if (!socket.valid()) {
    const int cause = path ? errno : EINVAL;
    static std::atomic<bool> said = false;
    if (!said.exchange(true)) {
      Complain(path ? "cannot reach a daemon at " + *path + ": " + std::strerror(cause)
                    : remote::kNeedsDaemon);
    }
    errno = cause;
    return nullptr;
  }
  auto session = std::make_unique<DaemonSession>(std::move(socket));
  if (!session->AnswerIn<remote::Hello>(session->client_.Greet(remote::CompleteAttachmentName(""))))
    return nullptr;
  return session;
}

std::optional<CaAttributes> DaemonSession::Call(const remote::QueryCa& request) {
  const std::optional<v1::CaAttributes> adapter = AnswerIn<remote::QueryCa>(client_.Call(request));
  return adapter ? std::optional(internal::FromV1(*adapter)) : std::nullopt;
}

void DaemonSession::NoteFailure(remote::Type request, const remote::EncodedStatus* outcome) {
  const int cause = outcome != nullptr ? remote::ErrorNumberOf(outcome->code) : EPIPE;
  const std::string text = outcome != nullptr ? outcome->message : "the daemon has gone";
  // A kernel is silent about a bad argument, and a program may be trying things out.
  const bool worth_saying = (cause != EINVAL && cause != ENODEV) ||
                            request == remote::Type::kHello ||
                            request == remote::Type::kRegisterMethods || umad_debug(-1) > 0;
  const std::scoped_lock lock(complaint_mutex_);
  if (worth_saying && std::exchange(last_complaint_, text) != text) Complain(text);
  errno = cause;
}

}  // namespace madrigal::umad
