// How many requests a sweep keeps in flight, and how long it expects one to take.
#pragma once

#include <algorithm>

#include "madrigal/al/types.h"

namespace madrigal::internal {

// SMPs have no flow control, so loss is the only sign of too many. As in TCP, the window grows
// quickly until the first loss, halves on one, and from then on grows by one a round trip.
class Window {
 public:
  explicit Window(size_t size_max)
      : size_max_(static_cast<double>(size_max)), size_(std::min(kFirstSize, size_max_)) {}

  size_t size() const { return static_cast<size_t>(size_); }
  // After this long a request is probably lost, or its target silent.
  Duration timeout() const { return std::max(kTimeoutMin, 10 * round_trip_); }

  // Numbers a request for NoteLoss(). Unlike a time, the number is the same in a run that is
  // repeated.
  uint64_t NoteSend() { return sent_count_++; }

  void NoteAnswer(Duration round_trip) {
    round_trip_ += (round_trip - round_trip_) / 8;
    size_ = std::min(size_max_, size_ + (sent_before_shrink_ > 0 ? 1 / size_ : 1));
  }

  // Requests that were sent before the window last shrank say nothing about its present size.
  void NoteLoss(uint64_t number) {
    if (number < sent_before_shrink_) return;
    sent_before_shrink_ = sent_count_;
    size_ = std::max(size_ / 2, std::min(kSizeMin, size_max_));
  }

 private:
  static constexpr double kFirstSize = 8;
  static constexpr double kSizeMin = 2;
  static constexpr Duration kTimeoutMin = std::chrono::milliseconds(20);

  const double size_max_;
  double size_;
  Duration round_trip_{};
  uint64_t sent_count_ = 0;
  uint64_t sent_before_shrink_ = 0;
};

}  // namespace madrigal::internal
