#include "madrigal/al/internal/jobs.h"

#include <system_error>
#include <thread>

#include "madrigal/al/base/status.h"

namespace madrigal::internal {

// Lets one of two threads run at a time.
class Baton {
 public:
  enum class Side : uint8_t { kDriver, kJob };

  void PassTo(Side side) {
    const std::lock_guard lock(mutex_);
    holder_ = side;
    passed_.notify_one();
  }
  void WaitAs(Side side) {
    std::unique_lock lock(mutex_);
    passed_.wait(lock, [&] { return holder_ == side; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable passed_;
  Side holder_ = Side::kDriver;
};

struct Jobs::Job {
  explicit Job(Jobs& jobs)
      : alarm([this] { is_overdue = true; }), turn([&jobs, this] { jobs.Resume(*this); }) {}

  void Main() noexcept {
    baton.WaitAs(Baton::Side::kJob);
    if (!is_dropped) std::move(work)();
    work = nullptr;  // Here, since dropping a last handle blocks.
    has_returned = true;
    baton.PassTo(Baton::Side::kDriver);
  }

  absl::AnyInvocable<void() &&> work;
  absl::AnyInvocable<void() &&> after;
  std::thread thread;
  Baton baton;
  bool is_dropped = false;  // Counts only before its first turn.
  bool has_returned = false;

  // While it is parked.
  const absl::FunctionRef<bool()>* done = nullptr;
  bool is_overdue = false;
  Task alarm;
  Task turn;
};

Jobs::Jobs(EventLoop& loop) : loop_(loop) {}

Jobs::~Jobs() = default;

absl::Status Jobs::Spawn(absl::AnyInvocable<void() &&>&& work,
                         absl::AnyInvocable<void() &&> after) {
  if (ending_) return absl::FailedPreconditionError("the loop has ended");
  if (count_ == kJobsMax)
    return Error(Code::kResourceExhausted, "the loop has {} jobs, which is its limit", kJobsMax);
  Job& job = jobs_.emplace_back(*this);
  try {
    // The thread keeps the loop's memory, also in a forked child, where it could not be joined.
    job.thread = std::thread([&job, loop = loop_.shared_from_this()] { job.Main(); });
  } catch (const std::system_error& error) {
    jobs_.pop_back();
    return SystemError(error.code().value(), "cannot start a job's thread");
  }
  job.work = std::move(work);
  job.after = std::move(after);
  ++count_;
  loop_.Post(job.turn);
  return absl::OkStatus();
}

bool Jobs::is_this_thread() const {
  return running_ != nullptr && running_->thread.get_id() == std::this_thread::get_id();
}

bool Jobs::Await(absl::FunctionRef<bool()> done, std::optional<Instant> deadline) {
  Job& job = *running_;
  job.is_overdue = false;
  do {
    job.done = &done;
    if (deadline) loop_.ScheduleAt(job.alarm, *deadline);
    loop_.WaitUnlocked([&] {
      job.baton.PassTo(Baton::Side::kDriver);
      job.baton.WaitAs(Baton::Side::kJob);
    });
    if (done()) return true;
  } while (!job.is_overdue);
  return false;
}

void Jobs::PostReady(bool deadlines_count) {
  for (Job& job : jobs_) {
    if (job.done == nullptr) continue;
    if ((*job.done)() || (deadlines_count && job.is_overdue)) {
      job.done = nullptr;
      job.alarm.Cancel();
      loop_.Post(job.turn);
    }
  }
}

void Jobs::End() {
  if (empty()) return;
  ending_ = true;
  loop_.AddClosing(+1);
  loop_.Wake();
}

void Jobs::Resume(Job& job) {
  job.is_dropped = ending_;
  running_ = &job;
  loop_.CallUser([&] {
    job.baton.PassTo(Baton::Side::kJob);
    job.baton.WaitAs(Baton::Side::kDriver);
  });
  running_ = nullptr;
  if (job.has_returned) Finish(job);
}

void Jobs::Finish(Job& job) {
  // The destructors of its thread-local variables may take the lock.
  loop_.CallUser([&] { job.thread.join(); });
  if (job.after) std::exchange(job.after, nullptr)();
  jobs_.remove_if([&](const Job& each) { return &each == &job; });
  if (--count_ == 0 && ending_) loop_.AddClosing(-1);
}

}  // namespace madrigal::internal
