#include "madrigal/al/internal/user_tasks.h"

#include "madrigal/al/base/status.h"

namespace madrigal::internal {

TimerId UserTasks::StartTimer(Duration delay, TimerCallback&& callback) {
  const TimerId id{++last_timer_id_};
  auto& timer = timers_.try_emplace(id, [this, id] { RunTimer(id); }).first->second;
  timer.callback = std::move(callback);
  if (delay > Duration::zero()) {
    loop_.Schedule(timer.task, delay);
  } else {
    loop_.Post(timer.task);
  }
  return id;
}

absl::StatusOr<UserTasks::TimerCallback> UserTasks::Cancel(TimerId id) {
  const auto timer = timers_.extract(id);
  if (timer.empty()) return absl::NotFoundError("that timer has already run or been cancelled");
  return std::move(timer.mapped().callback);
}

void UserTasks::RunTimer(TimerId id) {
  const auto timer = timers_.extract(id);
  loop_.CallUser([&] { std::exchange(timer.mapped().callback, nullptr)(); });
}

absl::Status UserTasks::Watch(int descriptor, WatchCallback&& on_ready, WatchFor what) {
  const auto [watch, is_new] =
      watches_.try_emplace(descriptor, [this, descriptor] { RunWatch(descriptor); });
  if (!is_new) return Error(Code::kAlreadyExists, "descriptor {} is watched already", descriptor);
  if (absl::Status status = loop_.Watch(descriptor, watch->second.task); !status.ok()) {
    watches_.erase(watch);
    return status;
  }
  if (what != WatchFor::kReadable) loop_.SetInterest(descriptor, what);
  watch->second.callback = std::make_shared<WatchCallback>(std::move(on_ready));
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<UserTasks::WatchCallback>> UserTasks::Unwatch(int descriptor) {
  const auto watch = watches_.extract(descriptor);
  if (watch.empty()) return Error(Code::kNotFound, "descriptor {} is not watched", descriptor);
  loop_.Unwatch(descriptor);
  return std::move(watch.mapped().callback);
}

void UserTasks::RunWatch(int descriptor) {
  std::shared_ptr<WatchCallback> on_ready = watches_.at(descriptor).callback;
  loop_.CallUser([&] { (*std::exchange(on_ready, nullptr))(); });
}

}  // namespace madrigal::internal
