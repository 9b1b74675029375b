#include "madrigal/tools/program/signals.h"

#include <sys/signalfd.h>

#include "madrigal/al/internal/access.h"

namespace madrigal::cli {

using namespace internal;

Signals::Signals(const std::vector<int>& numbers) {
  sigset_t taken;
  sigemptyset(&taken);
  for (const int number : numbers) sigaddset(&taken, number);
  pthread_sigmask(SIG_BLOCK, &taken, &earlier_mask_);
  arrivals_ = Descriptor(signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK));
}

absl::StatusOr<std::optional<Signal>> Signals::RunUntilOne(const Loop& loop,
                                                           absl::FunctionRef<bool()> done) const {
  EventLoop& event_loop = HandleAccess::LoopOf(loop);
  const EventLoop::Guard guard(event_loop);
  std::optional<Signal> signal;
  Task take([&] {
    signalfd_siginfo info{};
    if (!signal && read(arrivals_.get(), &info, sizeof(info)) == sizeof(info))
      signal = {static_cast<int>(info.ssi_signo), info.ssi_code <= 0};
  });
  RETURN_IF_ERROR(event_loop.Watch(arrivals_.get(), take));
  event_loop.Await([&] { return signal || done(); });
  event_loop.Unwatch(arrivals_.get());
  return signal;
}

}  // namespace madrigal::cli
