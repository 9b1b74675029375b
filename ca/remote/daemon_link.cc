// How the link is made, lost and restored. daemon_calls.cc has its calls and its reading.

#include "madrigal/ca/remote/daemon_link.h"

#include "madrigal/al/base/text.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/protocol/socket_path.h"

namespace madrigal::remote {
namespace {

using namespace internal;
using std::chrono::milliseconds;

constexpr Duration kRetryInterval = milliseconds(250);
// Attempts that callers ask for are cheap, but a burst of sends must not make one each.
constexpr Duration kAttemptSpacing = milliseconds(5);

absl::Status ConnectError(const std::string& socket, int error_number) {
  const std::string remedy =
      error_number == EACCES
          ? "Its socket's mode or group keeps this user out; see madrigald's --socket-mode"
          : "Start madrigald, or name its socket with --fabric daemon:SOCKET";
  return Error(error_number == EACCES ? Code::kPermissionDenied : Code::kUnavailable, "{}. {}",
               Message(SystemError(error_number, "cannot reach a daemon at " + Escaped(socket))),
               remedy);
}

}  // namespace

DaemonLink::Resource::Resource(DaemonLink& link) : link_(link), id_(++link.last_id_) {
  link_.resources_[id_] = this;
}

DaemonLink::Resource::~Resource() {
  link_.Tell(Close{id_});
  link_.resources_.erase(id_);
  link_.lost_.erase(id_);
}

void DaemonLink::Resource::RetryLater(const absl::Status& cause) {
  TRACE_ERROR(kCa, "restore_failed id={} cause={}", id_, Message(cause));
  link_.lost_.insert(id_);
  if (!link_.retry_.pending()) link_.loop_.Schedule(link_.retry_, kRetryInterval);
}

absl::StatusOr<std::unique_ptr<DaemonLink>> DaemonLink::Connect(EventLoop& loop, std::string socket,
                                                                std::string from) {
  TRACE_CALL(kCa);
  Descriptor connection;
  int error_number = 0;
  loop.WaitUnlocked([&] {
    connection = ConnectTo(socket);
    error_number = errno;
  });
  auto link = std::make_unique<DaemonLink>(loop, std::move(socket), std::move(from));
  RETURN_IF_ERROR(link->Open(std::move(connection), error_number));
  RETURN_IF_ERROR(link->WaitUntil([&] { return link->phase_ == Phase::kUp; }));
  return link;
}

absl::Status DaemonLink::Open(Descriptor socket, int error_number) {
  if (!socket.valid()) return ConnectError(socket_, error_number);
  ASSIGN_OR_RETURN(stream_, Stream::Open(loop_, std::move(socket), [this] { OnReady(); }));
  phase_ = Phase::kAwaitingWelcome;
  std::vector<uint8_t> hello;
  greeting_call_ = client_.AppendHello(hello, from_);
  stream_->PutFrames(hello);
  NoteProgress();
  return absl::OkStatus();
}

void DaemonLink::ContinueGreeting(ByteView reply) {
  if (phase_ == Phase::kAwaitingWelcome) {
    const absl::StatusOr<Hello::Answer> welcome = Interpret<Hello>(reply);
    if (!connected()) return;
    if (!welcome.ok()) return Disconnect(welcome.status());
    client_.NoteWelcome(*welcome);
    phase_ = Phase::kAwaitingRings;
    std::vector<uint8_t> request;
    greeting_call_ = client_.AppendCall(request, OpenRings());
    return stream_->PutFrames(request);
  }
  const Descriptor file = std::move(rings_file_);
  // A daemon that has no memory to share still serves by the socket.
  if (Interpret<OpenRings>(reply).ok()) {
    std::unique_ptr<SharedRings> rings = SharedRings::Map(file);
    if (rings == nullptr)
      return Break(SystemError(errno, "cannot map its shared memory")).IgnoreError();
    stream_->UseRings(std::move(rings));
  }
  if (!connected()) return;
  if (disconnections_ > 0) TRACE_STORED(kDaemonBack, socket_);
  phase_ = Phase::kUp;
  stream_->PutFrames(std::exchange(unsent_, {}));
}

absl::Status DaemonLink::Check() {
  // A loop that has not been running has not seen the daemon go, and it may be back already. But a
  // daemon that turns a client away hangs up at once, and its reason is still to be read.
  if (phase_ == Phase::kUp && stream_->HasEndedUnnoticed())
    Break(absl::UnavailableError("it closed the connection")).IgnoreError();
  if (!connected() && loop_.now() >= next_attempt_) Restore();
  return connected() ? absl::OkStatus() : failure_;
}

// The daemon carries out frames in order, so later messages need not wait for these calls' replies.
void DaemonLink::Restore() {
  if (!connected()) {
    next_attempt_ = loop_.now() + kAttemptSpacing;
    Descriptor connection = ConnectTo(socket_, SOCK_NONBLOCK);
    const int error_number = errno;
    if (absl::Status status = Open(std::move(connection), error_number); !status.ok()) {
      failure_ = std::move(status);
      return loop_.Schedule(retry_, kRetryInterval);
    }
  }
  for (const ObjectId id : std::exchange(lost_, {})) resources_.at(id)->Restore();
}

absl::Status DaemonLink::Break(const absl::Status& cause) {
  TRACE_STORED(kDaemonLost, socket_, Message(cause));
  Disconnect(
      Error(Code::kUnavailable, "the daemon at {} is gone: {}", Escaped(socket_), Message(cause)));
  return failure_;
}

void DaemonLink::Disconnect(absl::Status failure) {
  if (phase_ != Phase::kUp) next_attempt_ = loop_.now() + kAttemptSpacing;
  failure_ = std::move(failure);
  phase_ = Phase::kDown;
  ++disconnections_;
  stream_.reset();
  unsent_.clear();
  calls_.clear();
  postponed_.clear();
  silence_.Cancel();
  WakeSleepers();
  for (const auto& [id, resource] : resources_) {
    if (!resource->is_open_) continue;
    lost_.insert(id);
    resource->OnLost(failure_);
  }
  loop_.Schedule(retry_, kRetryInterval);
}

void DaemonLink::FreeSlots(size_t count) {
  if (count == 0) return;
  cancelled_in_flight_ -= count;
  loop_.Post(slots_freed_);
}

void DaemonLink::AnnounceFreedSlots() {
  for (const auto& [id, resource] : resources_) resource->OnSlotsFreed();
}

}  // namespace madrigal::remote
