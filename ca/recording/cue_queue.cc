#include "madrigal/ca/recording/cue_queue.h"

namespace madrigal::recording {

void CueQueue::Add(const Entry& entry, bool in_order) {
  const Place place{in_order ? entry.cue->order : UINT64_MAX, entry.due, added_count_++};
  entries_.emplace(place, entry);
  by_request_.emplace(Request(entry.player, entry.tid_low), place);
  ScheduleFirst();
}

void CueQueue::Remove(const CuePlayer& player, internal::TidLow tid_low) {
  const Request request(&player, tid_low);
  auto each = by_request_.lower_bound({request, {0, Instant::min(), 0}});
  for (; each != by_request_.end() && each->first == request; each = by_request_.erase(each))
    entries_.erase(each->second);
  ScheduleFirst();
}

void CueQueue::RemoveAll(const CuePlayer& player) {
  std::erase_if(entries_, [&](const auto& each) { return each.second.player == &player; });
  std::erase_if(by_request_, [&](const auto& each) { return each.first.first == &player; });
  ScheduleFirst();
}

// A timer that is due already still runs only after the tasks that are ready.
void CueQueue::ScheduleFirst() {
  if (entries_.empty()) return play_first_.Cancel();
  loop_.ScheduleAt(play_first_, entries_.begin()->second.due);
}

void CueQueue::PlayFirst() {
  const auto [place, entry] = *entries_.begin();
  entries_.erase(place);
  by_request_.erase({{entry.player, entry.tid_low}, place});
  ScheduleFirst();
  entry.player->Play(*entry.cue, entry.tid_low);
}

}  // namespace madrigal::recording
