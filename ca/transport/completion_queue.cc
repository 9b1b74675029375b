#include "madrigal/ca/transport/completion_queue.h"

#include <algorithm>

namespace madrigal::transport {

CompletionQueue::CompletionQueue(internal::VerbsListener& listener, uint32_t size, size_t& overruns)
    : listener_(listener), overruns_(overruns) {
  Resize(size);
}

void CompletionQueue::Push(const CqEntry& entry, bool is_solicited) {
  if (has_overrun_ || (count_ == size_ && ignores_overrun)) return;
  if (count_ == size_) {
    has_overrun_ = true;
    ++overruns_;
    return listener_.OnAsyncEvent({.element = {.cq = &plain}, .event_type = IBV_EVENT_CQ_ERR});
  }
  At(count_++) = entry;
  if (entry.is_receive()) ++receive_count_;
  // IBA 11.4.2.2: a completion in error counts as solicited.
  const bool is_urgent = is_solicited || entry.completion.status != IBV_WC_SUCCESS;
  unannounced_ = std::max(unannounced_, is_urgent ? Urgency::kSolicited : Urgency::kOrdinary);
  AnnounceIfArmed();
}

size_t CompletionQueue::Take(std::span<ibv_wc> completions) {
  const auto taken = static_cast<uint32_t>(std::min<size_t>(completions.size(), count_));
  for (uint32_t place = 0; place < taken; ++place) {
    const CqEntry& entry = At(place);
    completions[place] = entry.completion;
    if (entry.is_receive()) {
      --receive_count_;
    } else {
      entry.freed_counter->store(entry.freed_value, std::memory_order_release);
    }
  }
  if (taken == 0) return 0;
  count_ -= taken;
  has_been_polled_empty_ = false;
  // Starting again at the front keeps a large queue's memory untouched.
  head_ = empty() ? 0 : (head_ + taken) % size_;
  if (empty()) unannounced_ = Urgency::kNone;
  return taken;
}

void CompletionQueue::Forget(uint32_t qp_number) {
  uint32_t kept = 0;
  for (uint32_t place = 0; place < count_; ++place) {
    if (At(place).completion.qp_num != qp_number) {
      At(kept++) = At(place);
    } else if (At(place).is_receive()) {
      --receive_count_;
    }
  }
  count_ = kept;
  if (empty()) unannounced_ = Urgency::kNone;
}

bool CompletionQueue::Resize(uint32_t size) {
  if (size < count_) return false;
  auto entries = std::make_unique_for_overwrite<CqEntry[]>(size);
  for (uint32_t place = 0; place < count_; ++place) entries[place] = At(place);
  entries_ = std::move(entries);
  size_ = size;
  head_ = 0;
  plain.cqe = static_cast<int>(size);
  return true;
}

// Like Mellanox's adapters, it also announces what came between the last event and the arming.
void CompletionQueue::Arm(bool solicited_only) {
  if (!solicited_only || armed_for_ == Urgency::kNone)
    armed_for_ = solicited_only ? Urgency::kSolicited : Urgency::kOrdinary;
  has_been_polled_empty_ = false;
  AnnounceIfArmed();
}

void CompletionQueue::AnnounceIfArmed() {
  if (armed_for_ == Urgency::kNone || unannounced_ < armed_for_) return;
  armed_for_ = unannounced_ = Urgency::kNone;
  listener_.OnCompletionEvent(plain);
}

}  // namespace madrigal::transport
