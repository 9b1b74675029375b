// Waiting for a ring by giving the core away. Unlike plain spinning, that works when there are more
// busy processes than cores.
#pragma once

#include <sched.h>

#include <atomic>

#include "madrigal/al/types.h"

namespace madrigal::remote {

// A process that never yields keeps the core for a whole time slice, whereas a sleeper that is
// woken takes the core from it. So after such a yield the caller sleeps instead, for a good while.
class Yielder {
 public:
  // How long to go on after the last sign of work.
  static constexpr Duration kPatience = std::chrono::microseconds(200);

  bool Pays(Instant now) const { return now >= resumes_at_.load(std::memory_order_relaxed); }

  // Returns the time afterwards.
  Instant Yield(Instant now) {
    sched_yield();
    const Instant after = std::chrono::steady_clock::now();
    if (after - now > kTimeSlice) resumes_at_.store(after + kRest, std::memory_order_relaxed);
    return after;
  }

 private:
  static constexpr Duration kTimeSlice = std::chrono::microseconds(700);
  static constexpr Duration kRest = std::chrono::milliseconds(30);

  std::atomic<Instant> resumes_at_{};
};

}  // namespace madrigal::remote
