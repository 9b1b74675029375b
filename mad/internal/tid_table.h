// Gives out the lower halves of TIDs and finds their holders, in constant time however many are
// out.
//
// TIDs count up and are not reused until all 32 bits have gone round, so a late response finds
// nobody rather than a newer request. A TID's low bits are its slot. A TID whose slot is taken is
// skipped, and the table stays at most half full.
#pragma once

#include <vector>

#include "madrigal/al/provider/provider.h"

namespace madrigal::internal {

template <typename Holder>
class TidTable {
 public:
  explicit TidTable(TidLow first) : next_(first) {}

  // Never 0.
  TidLow Issue(Holder& holder) {
    if (++count_ > slots_.size() / 2) Grow();
    while (next_ == 0 || SlotOf(next_).holder != nullptr) ++next_;
    SlotOf(next_) = {&holder, next_};
    return next_++;
  }

  void Return(TidLow tid_low) {
    SlotOf(tid_low).holder = nullptr;
    --count_;
  }

  Holder* Find(TidLow tid_low) {
    const Slot& slot = SlotOf(tid_low);
    return slot.tid_low == tid_low ? slot.holder : nullptr;
  }

 private:
  struct Slot {
    Holder* holder = nullptr;
    TidLow tid_low = 0;
  };

  Slot& SlotOf(TidLow tid_low) { return slots_[tid_low & (slots_.size() - 1)]; }

  void Grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
      if (slot.holder != nullptr) SlotOf(slot.tid_low) = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  size_t count_ = 0;
  TidLow next_;
};

}  // namespace madrigal::internal
