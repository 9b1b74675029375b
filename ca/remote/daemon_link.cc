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
constexpr size_t kMessageBytesMax = size_t{1} << 30;
constexpr int kFramesPerTurn = 256;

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

absl::StatusOr<std::unique_ptr<DaemonLink>> DaemonLink::Connect(EventLoop& loop, std::string socket,
                                                                std::string from) {
  TRACE_CALL(kCa);
  auto link = std::make_unique<DaemonLink>(loop, std::move(socket), std::move(from));
  RETURN_IF_ERROR(link->Open());
  return link;
}

absl::Status DaemonLink::Open() {
  Descriptor socket = ConnectTo(socket_);
  if (!socket.valid()) return ConnectError(socket_, errno);
  ASSIGN_OR_RETURN(stream_, Stream::Open(loop_, std::move(socket), [this] { OnReady(); }));
  greeting_ = true;
  const absl::StatusOr<Hello::Answer> welcome = Call(Hello{.from = from_});
  greeting_ = false;
  if (!welcome.ok()) {
    stream_.reset();
    return welcome.status();
  }
  welcome_ = *welcome;
  return SwitchToRings();
}

// A daemon that has no memory to share still serves by the socket.
absl::Status DaemonLink::SwitchToRings() {
  Descriptor file;
  if (!Call(OpenRings(), &file).ok()) return connected() ? absl::OkStatus() : failure_;
  std::unique_ptr<SharedRings> rings = SharedRings::Map(file);
  if (rings == nullptr) return Break(SystemError(errno, "cannot map its shared memory"));
  stream_->UseRings(std::move(rings));
  return absl::OkStatus();
}

absl::Status DaemonLink::Check() {
  // A loop that has not been running has not seen the daemon go, and it may be back already. But a
  // daemon that turns a client away hangs up at once, and its reason is still to be read.
  if (connected() && !greeting_ && stream_->HasEndedUnnoticed())
    Break(absl::UnavailableError("it closed the connection")).IgnoreError();
  if (!connected() && loop_.now() >= next_attempt_) Restore();
  return connected() ? absl::OkStatus() : failure_;
}

void DaemonLink::Restore() {
  if (std::exchange(restoring_, true)) return;
  if (!connected()) {
    failure_ = Open();
    next_attempt_ = loop_.now() + kAttemptSpacing;
    if (connected()) TRACE_STORED(kDaemonBack, socket_);
  }
  for (const ObjectId id : std::set(lost_)) {
    if (!connected()) break;
    const absl::Status status = resources_[id]->Establish();
    if (status.ok() && connected()) lost_.erase(id);
    if (!status.ok()) TRACE_ERROR(kCa, "restore_failed id={} cause={}", id, Message(status));
  }
  if (!connected() || !lost_.empty()) loop_.Schedule(retry_, kRetryInterval);
  restoring_ = false;
}

absl::Status DaemonLink::Break(const absl::Status& cause) {
  TRACE_STORED(kDaemonLost, socket_, Message(cause));
  failure_ =
      Error(Code::kUnavailable, "the daemon at {} is gone: {}", Escaped(socket_), Message(cause));
  stream_.reset();
  postponed_.clear();
  for (const auto& [id, resource] : resources_) {
    lost_.insert(id);
    resource->OnLost(failure_);
  }
  loop_.Schedule(retry_, kRetryInterval);
  return failure_;
}

absl::StatusOr<ByteView> DaemonLink::AwaitReply(Descriptor* file) {
  const Instant deadline = loop_.now() + std::chrono::seconds(kTimeoutSeconds);
  while (true) {
    const absl::StatusOr<std::optional<Frame>> next = stream_->Next(kMessageBytesMax);
    if (!next.ok()) return Break(next.status());
    if (const std::optional<Frame>& frame = *next; !frame) {
      if (!stream_->AwaitInput(deadline))
        return Break(Error(Code::kUnavailable, "it has not answered in {} s", kTimeoutSeconds));
      if (const absl::Status status = stream_->Fill(file); !status.ok()) return Break(status);
    } else if (frame->type != Type::kReply) {
      postponed_.emplace_back(frame->type,
                              std::vector(frame->message.begin(), frame->message.end()));
    } else {
      stream_->ComeBack();
      return frame->message;
    }
  }
}

void DaemonLink::OnReady() {
  bool filled = false;
  for (int count = 0; count < kFramesPerTurn; ++count) {
    const absl::StatusOr<std::optional<Frame>> frame = TakeFrame();
    absl::Status status = frame.status();
    if (status.ok() && !*frame) {
      if (std::exchange(filled, true)) return;
      status = stream_->Fill();
    } else if (status.ok()) {
      const auto resource = resources_.find(Decode<ObjectId>((*frame)->message).value_or(0));
      if (resource != resources_.end()) resource->second->OnFrame(**frame);
    }
    if (!status.ok()) Break(status).IgnoreError();
    if (!connected()) return;
  }
  stream_->ComeBack();
}

absl::StatusOr<std::optional<Frame>> DaemonLink::TakeFrame() {
  if (!postponed_.empty()) {
    const Type type = postponed_.front().first;
    current_ = std::move(postponed_.front().second);
    postponed_.pop_front();
    return Frame{type, 0, current_};
  }
  ASSIGN_OR_RETURN(std::optional<Frame> frame, stream_->Next(kMessageBytesMax));
  if (!frame) return frame;
  current_.assign(frame->message.begin(), frame->message.end());
  frame->message = current_;
  return frame;
}

}  // namespace madrigal::remote
