// The loop's way to sleep: until a descriptor is ready, a deadline passes or another thread calls.
#pragma once

#include <array>
#include <span>

#include <absl/status/statusor.h>

#include "madrigal/al/base/descriptor.h"
#include "madrigal/al/loop.h"

namespace madrigal::internal {

class Poller {
 public:
  static absl::StatusOr<Poller> Create();

  // Readable whenever Wait() would return at once.
  int descriptor() const { return epoll_.get(); }

  absl::Status Add(int descriptor);
  void Remove(int descriptor);
  // When an added descriptor counts as ready. At first that is when it is readable.
  void SetInterest(int descriptor, WatchFor what);

  void Wake();
  void SetAlarm(std::optional<Instant> deadline);

  // The added descriptors that are ready. Clears a wake-up or an alarm that has come.
  std::span<const int> Wait(bool block);

 private:
  Descriptor epoll_;
  Descriptor wake_;
  Descriptor alarm_;
  std::array<int, 32> ready_{};
};

}  // namespace madrigal::internal
