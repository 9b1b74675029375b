// How a link's calls wait for their replies, and how its frames are read.

#include <sys/eventfd.h>

#include "madrigal/ca/protocol/socket_path.h"
#include "madrigal/ca/remote/daemon_link.h"

namespace madrigal::remote {
namespace {

using namespace internal;

constexpr Duration kCallTimeout = std::chrono::seconds(kTimeoutSeconds);
constexpr size_t kIncomingBytesMax = size_t{1} << 30;
constexpr int kFramesPerTurn = 256;
// How often a sleeper looks for itself if the process has no descriptor left for its alarm.
constexpr int kSleepWithoutAlarmMs = 10;

absl::Status SilenceError() {
  return Error(Code::kUnavailable, "it has not answered in {} s", kTimeoutSeconds);
}

}  // namespace

void DaemonLink::Track(uint32_t call, PendingCall pending) {
  calls_.emplace(call, std::move(pending));
  if (!silence_.pending()) NoteProgress();
  if (phase_ != Phase::kUp) return;
  stream_->PutFrames(unsent_);
  unsent_.clear();
}

// The daemon has until the timeout to give its next reply.
void DaemonLink::NoteProgress() {
  if (phase_ == Phase::kUp && calls_.empty()) return silence_.Cancel();
  if (connected()) loop_.Schedule(silence_, kCallTimeout);
}

void DaemonLink::OnSilence() {
  // A loop that has not been running has not read what the daemon sent in time, and the awaited
  // reply may be behind any number of other frames.
  if (connected()) ReadAndPostpone();
  if (!connected() || silence_.pending() || (phase_ == Phase::kUp && calls_.empty())) return;
  if (!postponed_.empty()) return NoteProgress();
  Break(SilenceError()).IgnoreError();
}

absl::Status DaemonLink::WaitUntil(absl::FunctionRef<bool()> done) {
  const uint64_t disconnections = disconnections_;
  const auto is_same_connection = [&] { return disconnections_ == disconnections; };
  const Instant deadline = std::chrono::steady_clock::now() + kCallTimeout;
  // On the heap, since GCC 14 takes a local that joins a list for a dangling pointer.
  const auto sleeper = std::make_unique<Sleeper>();
  sleeper->alarm = Descriptor(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  sleepers_.PushBack(*sleeper);
  while (is_same_connection() && !done()) {
    if (std::chrono::steady_clock::now() >= deadline) return Break(SilenceError());
    Sleep(*sleeper, deadline);
    if (is_same_connection() && !done()) ReadAndPostpone();
  }
  sleeper->Unlink();
  // This thread may have taken a ring of the doorbell, which the others must now ask for again.
  WakeSleepers();
  return is_same_connection() ? absl::OkStatus() : failure_;
}

void DaemonLink::Sleep(Sleeper& sleeper, Instant deadline) {
  const std::optional<pollfd> socket = stream_->PrepareToSleep();
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  const int timeout_ms =
      sleeper.alarm.valid() ? std::max(static_cast<int>(left.count()), 0) : kSleepWithoutAlarmMs;
  // Even with input at hand it lets go of the lock, so that a flood cannot shut other threads out.
  loop_.WaitUnlocked([&] {
    if (!socket) return;
    std::array watched{*socket, pollfd{sleeper.alarm.get(), POLLIN, 0}};
    poll(watched.data(), watched.size(), timeout_ms);
    eventfd_t ignored = 0;
    if (watched[1].revents != 0) eventfd_read(sleeper.alarm.get(), &ignored);
  });
}

void DaemonLink::WakeSleepers() {
  for (const Sleeper& sleeper : sleepers_) eventfd_write(sleeper.alarm.get(), 1);
}

void DaemonLink::ReadAndPostpone() {
  stream_->TakeDoorbell();
  stream_->Flush();
  bool may_fill = true;
  while (const std::optional<Frame> frame = NextFrame(may_fill))
    postponed_.push_back(
        {frame->type, frame->call, {frame->message.begin(), frame->message.end()}});
  if (connected() && !postponed_.empty()) stream_->ComeBack();
}

void DaemonLink::OnReady() {
  // The driver has taken the doorbell, and may stop driving before it asks to be rung again.
  WakeSleepers();
  bool may_fill = true;
  for (int count = 0; count < kFramesPerTurn; ++count) {
    std::optional<Frame> frame;
    if (postponed_.empty()) {
      frame = NextFrame(may_fill);
      if (!frame) return;
      current_.assign(frame->message.begin(), frame->message.end());
    } else {
      frame = Frame{postponed_.front().type, postponed_.front().call};
      current_ = std::move(postponed_.front().message);
      postponed_.pop_front();
    }
    frame->message = current_;
    Dispatch(*frame);
  }
  if (connected()) stream_->ComeBack();
}

// The next frame that is for the driver. It reads the stream at most once, and clears `may_fill`.
std::optional<Frame> DaemonLink::NextFrame(bool& may_fill) {
  while (connected()) {
    const absl::StatusOr<std::optional<Frame>> next = stream_->Next(kIncomingBytesMax);
    absl::Status status = next.status();
    if (status.ok() && next->has_value()) {
      if ((*next)->type != Type::kReply || !TakeAwaitedReply(**next)) return *next;
    } else if (status.ok()) {
      if (!std::exchange(may_fill, false)) break;
      status = stream_->Fill(phase_ == Phase::kAwaitingRings ? &rings_file_ : nullptr);
    }
    if (!status.ok()) Break(status).IgnoreError();
  }
  return std::nullopt;
}

// Returns false for a reply whose handler must run in a task.
bool DaemonLink::TakeAwaitedReply(const Frame& frame) {
  const uint32_t number = client_.CallAnsweredBy(frame);
  bool is_taken = true;
  if (phase_ != Phase::kUp) {
    if (number == greeting_call_) ContinueGreeting(frame.message);
  } else if (const auto call = calls_.find(number); call == calls_.end()) {
    return true;
  } else if (call->second.reply != nullptr) {
    call->second.reply->emplace(frame.message.begin(), frame.message.end());
    calls_.erase(call);
  } else if (call->second.handling == Handling::kAtOnce) {
    Dispatch(frame);
  } else {
    is_taken = false;
  }
  NoteProgress();
  WakeSleepers();
  return is_taken;
}

void DaemonLink::Dispatch(const Frame& frame) {
  if (frame.type != Type::kReply) {
    const auto resource = resources_.find(Decode<ObjectId>(frame.message).value_or(0));
    if (resource != resources_.end()) resource->second->OnFrame(frame);
  } else if (const auto call = calls_.extract(frame.call)) {
    NoteProgress();
    if (resources_.contains(call.mapped().owner)) call.mapped().done(frame.message);
  }
}

}  // namespace madrigal::remote
