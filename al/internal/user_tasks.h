// The timers and watches that users have on a loop. Everything here needs the loop's lock.
#pragma once

#include <map>
#include <unordered_map>

#include "madrigal/al/internal/event_loop.h"

namespace madrigal::internal {

class UserTasks {
 public:
  using TimerCallback = absl::AnyInvocable<void() &&>;
  using WatchCallback = absl::AnyInvocable<void()>;

  explicit UserTasks(EventLoop& loop) : loop_(loop) {}

  TimerId StartTimer(Duration delay, TimerCallback&& callback);
  absl::Status Watch(int descriptor, WatchCallback&& on_ready, WatchFor what);

  // Each returns the callback, for its caller to destroy without the lock.
  absl::StatusOr<TimerCallback> Cancel(TimerId id);
  absl::StatusOr<std::shared_ptr<WatchCallback>> Unwatch(int descriptor);

 private:
  template <typename Callback>
  struct Entry {
    explicit Entry(absl::AnyInvocable<void()> run) : task(std::move(run)) {}

    Task task;
    Callback callback;
  };

  void RunTimer(TimerId id);
  void RunWatch(int descriptor);

  EventLoop& loop_;
  uint64_t last_timer_id_ = 0;
  std::unordered_map<TimerId, Entry<TimerCallback>> timers_;
  // Shared with a run of the callback, during which the watch may end.
  std::map<int, Entry<std::shared_ptr<WatchCallback>>> watches_;
};

}  // namespace madrigal::internal
