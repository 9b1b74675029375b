#include "madrigal/tools/dropin/verbs/event_queue.h"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>

#include <csignal>

#include "madrigal/ca/protocol/no_cancel.h"

namespace madrigal::verbs {
namespace {

// The kernel has no limit, but a program that never reads its events must not grow for ever.
constexpr size_t kEventsMax = size_t{1} << 20;

// A signal that came while the caller was working must still end the wait that follows.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &earlier_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &earlier_, nullptr); }

  bool WouldInterruptARead() const {
    sigset_t pending;
    sigpending(&pending);
    for (int number = 1; number < NSIG; ++number) {
      struct sigaction action{};
      if (sigismember(&pending, number) == 1 && sigismember(&earlier_, number) == 0 &&
          sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_DFL &&
          action.sa_handler != SIG_IGN && (action.sa_flags & SA_RESTART) == 0) {
        return true;
      }
    }
    return false;
  }

 private:
  sigset_t earlier_;
};

}  // namespace

EventQueue::EventQueue() : readable_(eventfd(0, EFD_CLOEXEC)) {}

// Not write() and read() themselves, at which a thread could be cancelled with the lock held.
void EventQueue::UpdateDescriptor() {
  if (2 * taken_ >= events_.size())
    events_.erase(events_.begin(),
                  events_.begin() + static_cast<ptrdiff_t>(std::exchange(taken_, 0)));
  has_events_ = !events_.empty();
  if (is_readable_ == has_events_ || (is_readable_ ? sleepers_ : workers_) > 0) return;
  is_readable_ = has_events_;
  eventfd_t count = 1;
  syscall(is_readable_ ? SYS_write : SYS_read, descriptor(), &count, sizeof(count));
}

void EventQueue::Push(const ibv_async_event& event) {
  const std::scoped_lock lock(mutex_);
  if (subjects_[internal::SubjectOf(event)].is_retiring || events_.size() - taken_ >= kEventsMax)
    return;
  events_.push_back(event);
  UpdateDescriptor();
}

bool EventQueue::TryTake(ibv_async_event& event) {
  const bool has_one = taken_ < events_.size();
  if (has_one) {
    event = events_[taken_++];
    ++subjects_[internal::SubjectOf(event)].unacknowledged;
  }
  UpdateDescriptor();
  return has_one;
}

// Returns whether a signal has ended the wait.
bool EventQueue::WorkForEvent(transport::DaemonAdapter& adapter) {
  const HeldSignals held;
  std::unique_lock lock(mutex_);
  ++workers_;
  lock.unlock();
  adapter.WorkUntil([this] { return has_events_.load(); });
  lock.lock();
  --workers_;
  return !has_events_ && held.WouldInterruptARead();
}

bool EventQueue::Take(ibv_async_event& event, transport::DaemonAdapter* adapter) {
  const bool may_work =
      adapter != nullptr && !has_events_ && (fcntl(descriptor(), F_GETFL) & O_NONBLOCK) == 0;
  if (may_work && WorkForEvent(*adapter)) return errno = EINTR, false;
  std::unique_lock lock(mutex_);
  while (!TryTake(event)) {
    ++sleepers_;
    lock.unlock();
    eventfd_t count = 0;
    const bool was_woken = eventfd_read(descriptor(), &count) == 0;
    lock.lock();
    --sleepers_;
    if (!was_woken) return TryTake(event);
    is_readable_ = false;
  }
  return true;
}

void EventQueue::Acknowledge(const void* subject, unsigned count) {
  const std::scoped_lock lock(mutex_);
  Subject& state = subjects_[subject];
  state.unacknowledged -= count;
  if (state.is_retiring) acknowledged_.notify_all();
}

int EventQueue::Retire(const void* subject, const std::function<int()>& destroy) {
  const remote::NoCancel no_cancel;
  std::unique_lock lock(mutex_);
  subjects_[subject].is_retiring = true;
  const auto is_its = [subject](const ibv_async_event& event) {
    return internal::SubjectOf(event) == subject;
  };
  events_.erase(
      std::remove_if(events_.begin() + static_cast<ptrdiff_t>(taken_), events_.end(), is_its),
      events_.end());
  UpdateDescriptor();
  acknowledged_.wait(lock, [&] { return subjects_[subject].unacknowledged <= 0; });
  lock.unlock();
  const int error_number = destroy();
  lock.lock();
  subjects_.erase(subject);
  return error_number;
}

}  // namespace madrigal::verbs
