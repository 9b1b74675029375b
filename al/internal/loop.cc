#include "madrigal/al/loop.h"

#include <thread>

#include "madrigal/al/base/status.h"
#include "madrigal/al/internal/event_loop.h"
#include "madrigal/al/internal/jobs.h"
#include "madrigal/al/internal/user_tasks.h"

namespace madrigal {
namespace internal {

// Keeps the loop's thread running while a Loop or an AL refers to it. The thread shares the
// EventLoop but not this, so that it cannot keep itself alive.
class LoopOwner {
 public:
  LoopOwner(std::shared_ptr<EventLoop> loop, bool own_thread) : loop_(std::move(loop)) {
    if (own_thread) StartThread();
  }

  ~LoopOwner() {
    if (!loop_->forked()) EndJobs();
    if (thread_ == nullptr) return;
    if (loop_->forked()) {
      std::ignore = thread_.release();  // The thread does not exist in this process.
    } else if (RequestStop()) {
      thread_->join();
    } else {
      thread_->detach();
    }
  }

  EventLoop& loop() const { return *loop_; }

 private:
  // Returns once the thread is the driver, so that no callback can run on a caller's thread.
  void StartThread() {
    auto driving = std::make_shared<std::atomic<bool>>(false);
    thread_ = std::make_unique<std::thread>([loop = loop_, stop = stop_, driving] {
      const EventLoop::Guard guard(*loop);
      *driving = true;
      driving->notify_one();
      loop->Await([&] { return *stop; });
    });
    driving->wait(false);
  }

  // Where this thread may not wait for them, the driver stays on until they have returned.
  void EndJobs() {
    const EventLoop::Guard guard(*loop_);
    Jobs& jobs = loop_->jobs();
    jobs.End();
    if (MayWait(guard)) loop_->Await([&] { return jobs.empty(); });
  }

  bool MayWait(const EventLoop::Guard& guard) const {
    return guard.MayBlock().ok() && !loop_->jobs().is_this_thread();
  }

  // Returns whether this thread may wait for the loop's.
  bool RequestStop() {
    const EventLoop::Guard guard(*loop_);
    *stop_ = true;
    loop_->Wake();
    return MayWait(guard);
  }

  std::shared_ptr<EventLoop> loop_;
  std::shared_ptr<bool> stop_ = std::make_shared<bool>(false);
  std::unique_ptr<std::thread> thread_;
};

absl::StatusOr<Loop> LoopAccess::Create(LoopOptions options) {
  ASSIGN_OR_RETURN(std::shared_ptr<EventLoop> loop, EventLoop::Create(options.virtual_time));
  return Loop(std::make_shared<LoopOwner>(std::move(loop), options.own_thread));
}

EventLoop& LoopAccess::EventLoopOf(const Loop& loop) { return loop.owner_->loop(); }

}  // namespace internal

namespace {

using internal::EventLoop;

// Runs `action(loop)` with the lock.
template <typename Action>
auto WithLock(EventLoop& loop, Action action) -> decltype(action(loop)) {
  if (loop.forked()) return EventLoop::ForkedError();
  const EventLoop::Guard guard(loop);
  return action(loop);
}

absl::Status EmptyCallbackError() { return absl::InvalidArgumentError("the callback is empty"); }

// Runs `action(loop)` with the lock, once it is known that this thread may drive the loop.
template <typename Action>
absl::Status AsDriver(EventLoop& shared, Action action) {
  if (shared.forked()) return EventLoop::ForkedError();
  // A callback may drop the last Loop, even the one that this call was made on.
  const std::shared_ptr<EventLoop> loop = shared.shared_from_this();
  const EventLoop::Guard guard(*loop);
  RETURN_IF_ERROR(guard.MayBlock());
  return action(*loop);
}

}  // namespace

Instant Loop::now() const {
  EventLoop& loop = owner_->loop();
  if (!loop.virtual_time() || loop.forked()) return loop.now();
  const EventLoop::Guard guard(loop);
  return loop.now();
}

absl::Status Loop::Schedule(Duration delay, absl::AnyInvocable<void() &&> callback) const {
  return StartTimer(delay, std::move(callback)).status();
}

absl::StatusOr<TimerId> Loop::StartTimer(Duration delay,
                                         absl::AnyInvocable<void() &&> callback) const {
  if (!callback) return EmptyCallbackError();
  constexpr Duration kNever = std::chrono::years(100);  // Any more could overflow the clock.
  return WithLock(owner_->loop(), [&](EventLoop& loop) -> absl::StatusOr<TimerId> {
    return loop.user_tasks().StartTimer(std::min(delay, kNever), std::move(callback));
  });
}

// This and Unwatch() destroy the callback without the lock, since what it holds is the caller's.
absl::Status Loop::Cancel(TimerId id) const {
  return WithLock(owner_->loop(), [&](EventLoop& loop) { return loop.user_tasks().Cancel(id); })
      .status();
}

absl::Status Loop::Watch(int descriptor, absl::AnyInvocable<void()> on_ready, WatchFor what) const {
  if (!on_ready) return EmptyCallbackError();
  return WithLock(owner_->loop(), [&](EventLoop& loop) {
    return loop.user_tasks().Watch(descriptor, std::move(on_ready), what);
  });
}

absl::Status Loop::Unwatch(int descriptor) const {
  return WithLock(owner_->loop(),
                  [&](EventLoop& loop) { return loop.user_tasks().Unwatch(descriptor); })
      .status();
}

absl::Status Loop::Spawn(absl::AnyInvocable<void() &&> work) const {
  if (!work) return EmptyCallbackError();
  return WithLock(owner_->loop(),
                  [&](EventLoop& loop) { return loop.jobs().Spawn(std::move(work)); });
}

absl::Status Loop::RunFor(Duration duration) const {
  const absl::Status status = RunUntil([] { return false; }, duration);
  return absl::IsDeadlineExceeded(status) ? absl::OkStatus() : status;
}

absl::Status Loop::RunUntil(absl::FunctionRef<bool()> done, std::optional<Duration> limit) const {
  return AsDriver(owner_->loop(), [&](EventLoop& loop) {
    const bool limited = limit && *limit < Instant::max() - loop.now();
    const auto deadline = limited ? std::optional(loop.now() + *limit) : std::nullopt;
    const internal::Jobs& jobs = loop.jobs();
    if (!jobs.is_this_thread()) {
      if (loop.Await(done, deadline)) return absl::OkStatus();
    } else if (loop.Await([&] { return jobs.ending() || done(); }, deadline)) {
      return jobs.ending() ? absl::CancelledError("the loop has ended") : absl::OkStatus();
    }
    return absl::DeadlineExceededError("the condition did not come true in time");
  });
}

absl::StatusOr<int> Loop::Descriptor() const {
  return WithLock(owner_->loop(),
                  [](EventLoop& loop) -> absl::StatusOr<int> { return loop.ExposeDescriptor(); });
}

absl::Status Loop::Poll() const {
  return AsDriver(owner_->loop(), [](EventLoop& loop) {
    loop.Poll();
    return absl::OkStatus();
  });
}

}  // namespace madrigal
