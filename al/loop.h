// The loop that runs an AL's timers, receives and callbacks.
#pragma once

#include <memory>
#include <optional>
#include <utility>

#include <absl/functional/any_invocable.h>
#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "madrigal/al/types.h"

namespace madrigal {

namespace internal {
class LoopOwner;
struct LoopAccess;
}  // namespace internal

// A Fabric makes one. Unless it has its own thread, it runs only inside Poll(), RunFor(),
// RunUntil() and blocking calls, on the thread that made them.
//
// Copies share one loop. Any thread may call any method. Callbacks never run concurrently, never
// run inside the call that asked for them, hold no lock of the library's, and must not throw.
// A blocking call made from a callback returns kFailedPrecondition.
class Loop {
 public:
  // Moving copies, so that none is ever empty.
  Loop(const Loop&) = default;
  Loop& operator=(const Loop&) = default;

  Instant now() const;

  // Runs `callback` on the loop after `delay`. It is dropped if the loop ends first.
  absl::Status Schedule(Duration delay, absl::AnyInvocable<void() &&> callback) const;

  // Block, running the loop or waiting for the thread that does. RunUntil() returns
  // kDeadlineExceeded if `limit` passes first. `done` is called on the caller's thread with the
  // library's lock held, so it must be quick, take no lock and not call the library. With another
  // thread running the loop, what it reads must be atomic. It is called again after callbacks, so
  // another thread wakes it by scheduling one.
  absl::Status RunFor(Duration duration) const;
  absl::Status RunUntil(absl::FunctionRef<bool()> done,
                        std::optional<Duration> limit = std::nullopt) const;

  // For a caller's own poll loop: call Poll() whenever the descriptor is readable. Poll() runs
  // what is ready, and sleeps only while a daemon closes an AL. The descriptor belongs to the loop.
  absl::StatusOr<int> Descriptor() const;
  absl::Status Poll() const;

 private:
  friend struct internal::LoopAccess;

  explicit Loop(std::shared_ptr<internal::LoopOwner> owner) : owner_(std::move(owner)) {}

  std::shared_ptr<internal::LoopOwner> owner_;
};

}  // namespace madrigal
