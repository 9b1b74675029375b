// The requests that the kernel still waits on. It cannot be told to stop waiting, so a cancelled
// request keeps its place there until it is answered or expires. No I/O.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "madrigal/al/provider/provider.h"

namespace madrigal::internal {

class KernelRequests {
 public:
  // By `expiry` the kernel has let it go, though it reports nothing of a local SMP.
  void NoteSent(TidLow tid_low, Instant expiry) { wanted_[tid_low] = expiry; }

  void NoteCancelled(TidLow tid_low) {
    if (auto request = wanted_.extract(tid_low)) cancelled_.insert(std::move(request));
  }

  // Returns whether it was a cancelled one.
  bool NoteEnded(TidLow tid_low) {
    return wanted_.erase(tid_low) == 0 && cancelled_.erase(tid_low) > 0;
  }

  void DropExpired(Instant now) {
    absl::erase_if(cancelled_, [now](const auto& request) { return request.second <= now; });
  }

  // Of a cancelled request.
  std::optional<Instant> NextExpiry() const {
    std::optional<Instant> next;
    for (const auto& [tid_low, expiry] : cancelled_) next = std::min(expiry, next.value_or(expiry));
    return next;
  }

  size_t cancelled_count() const { return cancelled_.size(); }

 private:
  absl::flat_hash_map<TidLow, Instant> wanted_;
  absl::flat_hash_map<TidLow, Instant> cancelled_;
};

}  // namespace madrigal::internal
