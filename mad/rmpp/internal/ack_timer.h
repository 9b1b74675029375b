// How long an RMPP sender waits for an ACK: a little over the round trip at first, and after each
// wait in vain four times as long, up to its `ack_timeout`.
#pragma once

#include <optional>

#include "madrigal/al/types.h"

namespace madrigal::internal {

class AckTimer {
 public:
  enum class Expiry : uint8_t { kFirstEarly, kEarly, kFull };

  explicit AckTimer(Duration wait_max) : wait_max_(wait_max), wait_(wait_max) {}

  // A segment goes. Returns the deadline.
  Instant Start(Instant now) {
    last_sent_ = now;
    return now + wait_;
  }
  void OnProgress(Instant now);
  // Returns which kind of wait has ended.
  Expiry Expire();

 private:
  const Duration wait_max_;
  Duration wait_;
  bool has_expired_ = false;  // Since the last progress.
  Instant last_sent_;
  std::optional<Duration> round_trip_;
  Duration deviation_{};
};

}  // namespace madrigal::internal
