// Work that may make blocking calls, and yet runs as a part of the loop.
//
// A job needs a stack of its own, and a thread is the kind that sanitizers, debuggers and language
// runtimes understand. It runs only while the driver waits for it in a task. Where another thread
// would drive the loop, a job parks, and the driver looks at its condition after each batch.
#pragma once

#include <list>

#include "madrigal/al/internal/event_loop.h"

namespace madrigal::internal {

// Everything here needs the loop's lock.
class Jobs {
 public:
  static constexpr size_t kJobsMax = 1024;

  explicit Jobs(EventLoop& loop);
  ~Jobs();

  // `work` runs without the lock. The driver then calls `after`, if there is one, with it.
  absl::Status Spawn(absl::AnyInvocable<void() &&>&& work,
                     absl::AnyInvocable<void() &&> after = nullptr);
  bool empty() const { return count_ == 0; }

  bool is_this_thread() const;
  // EventLoop::Await() for the job on this thread.
  bool Await(absl::FunctionRef<bool()> done, std::optional<Instant> deadline);
  // Gives a turn to each parked job whose wait is over.
  void PostReady(bool deadlines_count);

  // The loop's last user has gone. The driver stays on until every job has returned.
  void End();
  bool ending() const { return ending_; }

 private:
  struct Job;

  void Resume(Job& job);
  void Finish(Job& job);

  EventLoop& loop_;
  std::list<Job> jobs_;  // Oldest first, so that runs repeat.
  size_t count_ = 0;
  Job* running_ = nullptr;
  bool ending_ = false;
};

}  // namespace madrigal::internal
