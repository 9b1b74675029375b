// Folds the events of a fault that goes on or comes again into one, and spaces out the news of it.
#pragma once

#include <map>

#include "madrigal/smi/subnet/events/subnet_event.h"

namespace madrigal::internal {

struct Episode {
  uint64_t number = 0;
  TimeSpan time;
  uint64_t count = 0;
  LinkErrors errors;
  Duration out_time{};  // Of the outages that are over.
  std::optional<Instant> out_since;

  int news_count = 0;
  Instant next_news;
  SubnetEvent::Kind told_kind{};
  std::optional<SubnetEvent> untold;
  Instant untold_due;
};

class Episodes {
 public:
  struct Topic {
    enum class Kind : uint8_t { kLink, kErrors, kTrap, kNode, kSight };

    Kind kind{};
    PortKey port;
    uint16_t trap = 0;

    auto operator<=>(const Topic&) const = default;
  };

  // Adds to the topic's episode, or after a quiet hour begins another.
  Episode& Continue(const Topic& topic, TimeSpan time, uint64_t count);
  // What the topic has counted so far.
  uint64_t CountOf(const Topic& topic) const;
  // Returns `event` as one of the episode's. If it sums the episode up and it is too soon for news,
  // TakeDue() repeats it later.
  static SubnetEvent Tell(Episode& episode, SubnetEvent event, Instant now);
  // The same for the beginning or the end of an outage. From the second on, it adds their count.
  SubnetEvent TellOfOutage(const Topic& topic, SubnetEvent event, bool is_over, Instant now);

  std::optional<Instant> deadline() const;
  // Also forgets the episodes that are over.
  void TakeDue(Instant now, std::vector<SubnetEvent>& events);

 private:
  std::map<Topic, Episode> episodes_;
  uint64_t last_number_ = 0;
};

}  // namespace madrigal::internal
