#include "madrigal/mad/rmpp/internal/ack_timer.h"

#include <algorithm>
#include <utility>

namespace madrigal::internal {
namespace {

// A peer is a process, which a busy host holds up for this long without any loss.
constexpr Duration kSlackMin = std::chrono::milliseconds(2);

}  // namespace

// The averages are those of RFC 6298. The ACK may answer an earlier copy than the last, and the
// sample is then too short. That still raises a wait that was far too short.
void AckTimer::OnProgress(Instant now) {
  const Duration sample = now - last_sent_;
  if (round_trip_) {
    deviation_ += (std::chrono::abs(sample - *round_trip_) - deviation_) / 4;
    *round_trip_ += (sample - *round_trip_) / 8;
  } else {
    round_trip_ = sample;
    deviation_ = sample / 2;
  }
  wait_ = std::min(*round_trip_ + std::max(4 * deviation_, kSlackMin), wait_max_);
  has_expired_ = false;
}

AckTimer::Expiry AckTimer::Expire() {
  if (wait_ == wait_max_) return Expiry::kFull;
  wait_ = std::min(4 * wait_, wait_max_);
  return std::exchange(has_expired_, true) ? Expiry::kEarly : Expiry::kFirstEarly;
}

}  // namespace madrigal::internal
