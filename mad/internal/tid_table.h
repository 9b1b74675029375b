// Gives out tickets and finds their holders, in constant time however many are out.
//
// Tickets count up and are not reused until all 32 bits have gone round, so a late response finds
// nobody rather than a newer request. A ticket's low bits are its slot; one whose slot is taken is
// skipped, and the table stays at most half full.
#pragma once

#include <vector>

#include "madrigal/al/provider/provider.h"

namespace madrigal::internal {

template <typename Holder>
class TicketTable {
 public:
  explicit TicketTable(Ticket first) : next_(first) {}

  // Never 0.
  Ticket Issue(Holder& holder) {
    if (++count_ > slots_.size() / 2) Grow();
    while (next_ == 0 || SlotOf(next_).holder != nullptr) ++next_;
    SlotOf(next_) = {&holder, next_};
    return next_++;
  }

  void Return(Ticket ticket) {
    SlotOf(ticket).holder = nullptr;
    --count_;
  }

  Holder* Find(Ticket ticket) {
    const Slot& slot = SlotOf(ticket);
    return slot.ticket == ticket ? slot.holder : nullptr;
  }

 private:
  struct Slot {
    Holder* holder = nullptr;
    Ticket ticket = 0;
  };

  Slot& SlotOf(Ticket ticket) { return slots_[ticket & (slots_.size() - 1)]; }

  void Grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(slots_.size() * 2))) {
      if (slot.holder != nullptr) SlotOf(slot.ticket) = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  size_t count_ = 0;
  Ticket next_;
};

}  // namespace madrigal::internal
