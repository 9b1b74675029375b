// The loop that runs an AL's timers, receives and callbacks.
#pragma once

#include <memory>

#include <absl/functional/any_invocable.h>
#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "madrigal/al/types.h"

namespace madrigal {

namespace internal {
class EventLoop;
class LoopOwner;
EventLoop& EventLoopOf(const LoopOwner& owner);
struct HandleAccess;
}  // namespace internal

struct LoopOptions {
  // With its own thread the loop always runs, and callbacks come on that thread. Without, it runs
  // only inside Poll(), RunFor(), RunUntil() and blocking calls, on the thread that made them.
  bool own_thread = false;
  // Virtual time jumps to the next deadline whenever nothing is ready, so timeouts cost nothing.
  bool virtual_time = false;
};

// Copies share one loop. Any thread may call any method. Callbacks never run concurrently, never
// run inside the call that asked for them, hold no lock of the library's, and must not throw.
// A blocking call made from a callback returns kFailedPrecondition.
class Loop {
 public:
  static absl::StatusOr<Loop> Create(LoopOptions options = {});

  Instant now() const;

  // Runs `callback` on the loop after `delay`. It is dropped if the loop ends first.
  absl::Status Schedule(Duration delay, absl::AnyInvocable<void() &&> callback) const;

  // Block, running the loop or waiting for the thread that does. `done` is checked after
  // callbacks, on the caller's thread; it must be quick and must not call the library. RunUntil()
  // returns kDeadlineExceeded if `limit` passes first.
  absl::Status RunFor(Duration duration) const;
  absl::Status RunUntil(absl::FunctionRef<bool()> done,
                        std::optional<Duration> limit = std::nullopt) const;

  // For a caller's own poll loop: call Poll() whenever the descriptor is readable. Poll() runs
  // what is ready and never sleeps. The descriptor belongs to the loop.
  absl::StatusOr<int> Descriptor() const;
  absl::Status Poll() const;

 private:
  friend struct internal::HandleAccess;

  explicit Loop(std::shared_ptr<internal::LoopOwner> owner) : owner_(std::move(owner)) {}

  std::shared_ptr<internal::LoopOwner> owner_;
};

}  // namespace madrigal
