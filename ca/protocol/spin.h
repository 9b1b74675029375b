// Whether to keep looking at a ring for a moment before sleeping, which costs both ends a wake-up.
#pragma once

#include <algorithm>

#include "madrigal/al/types.h"

namespace madrigal::remote {

// Spinning pays only while the peer is busy on another core. After each spin in vain it is left out
// for twice as many waits, so a slow peer or a single core costs next to nothing.
class SpinPolicy {
 public:
  static constexpr Duration kLength = std::chrono::microseconds(60);

  bool WantsToSpin() {
    if (skips_left_ == 0) return true;
    --skips_left_;
    return false;
  }

  void NoteOutcome(bool has_paid) {
    skips_left_ = has_paid ? 0 : next_skips_;
    next_skips_ = has_paid ? 0 : std::min(2 * next_skips_ + 1, kSkipsMax);
  }

  // For a caller that has nothing else to do. Returns `is_ready()`.
  template <typename Predicate>
  bool SpinUntil(Predicate is_ready) {
    if (is_ready()) return true;
    if (!WantsToSpin()) return false;
    const Instant end = std::chrono::steady_clock::now() + kLength;
    bool ready = false;
    while (!ready && std::chrono::steady_clock::now() < end) ready = is_ready();
    NoteOutcome(ready);
    return ready;
  }

 private:
  static constexpr int kSkipsMax = 255;

  int skips_left_ = 0;
  int next_skips_ = 0;
};

}  // namespace madrigal::remote
