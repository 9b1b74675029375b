#include "madrigal/tools/program/signals.h"

#include <sys/signalfd.h>

#include <thread>

#include "madrigal/al/internal/access.h"

namespace madrigal::cli {

using namespace internal;

namespace {

sigset_t SetOf(const std::vector<int>& numbers) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : numbers) sigaddset(&set, number);
  return set;
}

}  // namespace

Signals::Signals(const std::vector<int>& numbers) {
  const sigset_t taken = SetOf(numbers);
  pthread_sigmask(SIG_BLOCK, &taken, &earlier_mask_);
  arrivals_ = Descriptor(signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK));
}

Descriptor Signals::KeepPending(const std::vector<int>& numbers) {
  kept_pending_ = numbers;
  const sigset_t kept = SetOf(numbers);
  return Descriptor(signalfd(-1, &kept, SFD_CLOEXEC));
}

absl::StatusOr<std::optional<Signal>> Signals::RunUntilOne(const Loop& loop,
                                                           absl::FunctionRef<bool()> done) const {
  EventLoop& event_loop = HandleAccess::LoopOf(loop);
  const EventLoop::Guard guard(event_loop);
  std::optional<Signal> signal;
  Task take([&] {
    signalfd_siginfo info{};
    if (signal || read(arrivals_.get(), &info, sizeof(info)) != sizeof(info)) return;
    signal = {static_cast<int>(info.ssi_signo), info.ssi_code <= 0};
    if (std::ranges::count(kept_pending_, signal->number) == 0) return;
    // Reading took it away, so it is sent again.
    event_loop.Unwatch(arrivals_.get());
    kill(getpid(), signal->number);
  });
  RETURN_IF_ERROR(event_loop.Watch(arrivals_.get(), take));
  event_loop.Await([&] { return signal || done(); });
  event_loop.Unwatch(arrivals_.get());
  return signal;
}

void StartThreadWithoutSignals(absl::AnyInvocable<void()> work) {
  sigset_t all;
  sigset_t earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &earlier);
  std::thread(std::move(work)).detach();
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
}

}  // namespace madrigal::cli
