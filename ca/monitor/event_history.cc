#include "madrigal/ca/monitor/event_history.h"

#include "madrigal/ca/monitor/named_ports.h"

namespace madrigal::internal {

const remote::FabricEvent& EventHistory::Add(const SubnetEvent& event, int64_t epoch) {
  for (auto earlier = of_episode_.lower_bound({event.episode, 0});
       event.sums_up_episode && earlier != of_episode_.end() && earlier->first == event.episode;
       earlier = of_episode_.erase(earlier))
    entries_.erase(earlier->second);
  if (entries_.size() == kEventsMax) {
    const Entry& oldest = entries_.begin()->second;
    whole_since_ = std::max(whole_since_, oldest.event.last_time);
    of_episode_.erase({oldest.episode, oldest.event.number});
    entries_.erase(entries_.begin());
  }
  const auto wall_time = [&](Instant time) {
    return epoch + time.time_since_epoch() / std::chrono::nanoseconds(1);
  };
  remote::FabricEvent entry{.number = ++last_number_,
                            .kind = std::string(NameOf(event.kind)),
                            .sentence = event.sentence,
                            .first_time = wall_time(event.time.first),
                            .last_time = wall_time(event.time.last),
                            .count = event.count,
                            .is_news = event.is_news};
  std::ranges::transform(event.subjects, std::back_inserter(entry.subjects), NamedPortOf);
  of_episode_.emplace(event.episode, last_number_);
  return entries_.emplace(last_number_, Entry{std::move(entry), event.episode}).first->second.event;
}

remote::QueryEvents::Answer EventHistory::Page(const remote::QueryEvents& query) const {
  remote::QueryEvents::Answer page{.last_number = last_number_, .whole_since = whole_since_};
  for (auto entry = entries_.upper_bound(query.after_number);
       entry != entries_.end() && page.events.size() < remote::QueryEvents::kPageMax; ++entry) {
    if (entry->second.event.last_time >= query.since) page.events.push_back(entry->second.event);
  }
  return page;
}

}  // namespace madrigal::internal
