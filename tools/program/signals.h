// Takes signals as events of a loop, so that a program can end in good order.
#pragma once

#include <csignal>
#include <vector>

#include <absl/functional/any_invocable.h>

#include "madrigal/al/base/descriptor.h"
#include "madrigal/al/loop.h"

namespace madrigal::cli {

struct Signal {
  int number;
  bool from_a_process;  // Not from the terminal, which sends it to a whole group.
};

class Signals {
 public:
  // Threads inherit the mask that this sets, so it must come before any is started.
  explicit Signals(const std::vector<int>& numbers);

  // For a child process.
  const sigset_t& earlier_mask() const { return earlier_mask_; }

  // From now on these stay pending once they have come. Returns a descriptor that is then readable.
  internal::Descriptor KeepPending(const std::vector<int>& numbers);

  // Runs the loop until one of the signals comes. Nothing if `done` comes true first.
  absl::StatusOr<std::optional<Signal>> RunUntilOne(
      const Loop& loop, absl::FunctionRef<bool()> done = [] { return false; }) const;

 private:
  sigset_t earlier_mask_{};
  internal::Descriptor arrivals_;
  std::vector<int> kept_pending_;
};

// The thread is detached, and leaves every signal to the others.
void StartThreadWithoutSignals(absl::AnyInvocable<void()> work);

}  // namespace madrigal::cli
