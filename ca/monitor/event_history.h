// The latest events, in which a fault that goes on has one entry.
#pragma once

#include <map>
#include <set>

#include "madrigal/ca/protocol/monitoring.h"
#include "madrigal/smi/subnet/events/subnet_event.h"

namespace madrigal::internal {

class EventHistory {
 public:
  static constexpr size_t kEventsMax = 10'000;

  explicit EventHistory(int64_t started) : whole_since_(started) {}

  // `epoch` is the wall time at which the clock of the event's times began.
  const remote::FabricEvent& Add(const SubnetEvent& event, int64_t epoch);
  // Without the monitor's state.
  remote::QueryEvents::Answer Page(const remote::QueryEvents& query) const;

 private:
  struct Entry {
    remote::FabricEvent event;
    uint64_t episode = 0;
  };

  std::map<uint64_t, Entry> entries_;                   // By number.
  std::set<std::pair<uint64_t, uint64_t>> of_episode_;  // Each entry's episode and number.
  uint64_t last_number_ = 0;
  int64_t whole_since_;
};

}  // namespace madrigal::internal
