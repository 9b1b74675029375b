#include "madrigal/tools/replay/readers/sequencer.h"

namespace madrigal::replay {

bool Sequencer::Offer(uint64_t sequence, std::string_view piece, const Position& position) {
  if (sequence < next_ && WasGivenUpOn(sequence)) return true;
  // A number that has been seen begins another session's trace.
  if (sequence < next_ || (sequence != next_ && waiting_.contains(sequence))) {
    TakeAll();
    gaps_.clear();
    next_ = std::min<uint64_t>(sequence, 1);
  }
  if (sequence == next_) {
    ++next_;
    return true;
  }
  waiting_.emplace_hint(waiting_.end(), sequence, Waiting{std::string(piece), position});
  waiting_bytes_ += piece.size();
  return false;
}

// What comes before the first record is no gap, since a trace may begin anywhere.
bool Sequencer::WasGivenUpOn(uint64_t sequence) const {
  return std::ranges::any_of(gaps_, [&](const auto& gap) {
    return gap.first > 1 && sequence >= gap.first && sequence < gap.second;
  });
}

void Sequencer::TakeWhatIsDue() {
  while (!waiting_.empty() && (waiting_.begin()->first == next_ || waiting_.size() > kWaitingMax ||
                               waiting_bytes_ > kWaitingBytesMax))
    TakeFirst();
}

void Sequencer::TakeAll() {
  while (!waiting_.empty()) TakeFirst();
}

void Sequencer::TakeFirst() {
  constexpr size_t kGapsMax = 64;
  const auto first = waiting_.extract(waiting_.begin());
  if (first.key() != next_) gaps_.emplace_back(next_, first.key());
  if (gaps_.size() > kGapsMax) gaps_.pop_front();
  next_ = first.key() + 1;
  waiting_bytes_ -= first.mapped().piece.size();
  take_(first.mapped().piece, first.mapped().position);
}

}  // namespace madrigal::replay
