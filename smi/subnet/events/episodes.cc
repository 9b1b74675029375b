#include "madrigal/smi/subnet/events/episodes.h"

#include <fmt/format.h>

namespace madrigal::internal {
namespace {

constexpr Duration kQuietTime = std::chrono::hours(1);
constexpr Duration kNewsGapMin = std::chrono::minutes(1);
constexpr Duration kNewsGapMax = std::chrono::minutes(30);

void NoteNews(Episode& episode, SubnetEvent::Kind kind, Instant now) {
  episode.next_news =
      now + std::min(kNewsGapMin * (1 << std::min(episode.news_count, 8)), kNewsGapMax);
  ++episode.news_count;
  episode.told_kind = kind;
  episode.untold.reset();
}

}  // namespace

Episode& Episodes::Continue(const Topic& topic, TimeSpan time, uint64_t count) {
  Episode& episode = episodes_[topic];
  if (episode.number == 0 || time.first - episode.time.last > kQuietTime)
    episode = {.number = ++last_number_, .time = time};
  episode.time = episode.time.With(time);
  episode.count += count;
  return episode;
}

uint64_t Episodes::CountOf(const Topic& topic) const {
  const auto entry = episodes_.find(topic);
  return entry != episodes_.end() ? entry->second.count : 0;
}

SubnetEvent Episodes::Tell(Episode& episode, SubnetEvent event, Instant now) {
  event.episode = episode.number;
  if (!event.sums_up_episode) return event;
  event.is_news = now >= episode.next_news;
  if (event.is_news) {
    NoteNews(episode, event.kind, now);
    return event;
  }
  // What was last told is no longer true, which cannot wait as long as a higher count can.
  episode.untold_due = event.kind != episode.told_kind
                           ? std::min(episode.next_news, now + kNewsGapMin)
                           : episode.next_news;
  episode.untold = event;
  return event;
}

SubnetEvent Episodes::TellOfOutage(const Topic& topic, SubnetEvent event, bool is_over,
                                   Instant now) {
  const auto known = episodes_.find(topic);
  const bool was_out = known != episodes_.end() && known->second.out_since;
  Episode& episode = Continue(topic, event.time, was_out ? 0 : 1);
  if (!is_over) episode.out_since = episode.out_since.value_or(event.time.last);
  if (is_over && episode.out_since)
    episode.out_time += event.time.last - *std::exchange(episode.out_since, std::nullopt);
  if (episode.count > 1) {
    event.sentence += fmt::format("; that makes {} outages{}", episode.count, Within(episode.time));
    if (episode.out_time > Duration::zero())
      event.sentence += ", of " + Roughly(episode.out_time) + " in all";
    event.time = episode.time;
    event.sums_up_episode = true;
  }
  return Tell(episode, std::move(event), now);
}

std::optional<Instant> Episodes::deadline() const {
  std::optional<Instant> first;
  for (const auto& [topic, episode] : episodes_) {
    if (episode.untold) first = std::min(first.value_or(episode.untold_due), episode.untold_due);
  }
  return first;
}

void Episodes::TakeDue(Instant now, std::vector<SubnetEvent>& events) {
  for (auto& [topic, episode] : episodes_) {
    if (!episode.untold || now < episode.untold_due) continue;
    events.push_back(*episode.untold);
    events.back().is_news = true;
    NoteNews(episode, events.back().kind, now);
  }
  std::erase_if(episodes_,
                [&](const auto& each) { return now - each.second.time.last > kQuietTime; });
}

}  // namespace madrigal::internal
