// What a run of maps and counter samples says about each port. It does no I/O.
#pragma once

#include <map>

#include "madrigal/smi/subnet/monitor/map_labels.h"
#include "madrigal/smi/subnet/sweep/counter_total.h"

namespace madrigal::internal {

struct PortRecord {
  PortStatus status;
  Instant last_up;
  bool was_active = false;

  // A short flap shows only in the port's own counter, and not every port counts a long one.
  uint64_t downs_seen = 0;
  uint64_t downs_counted = 0;
  bool has_counted_since_map = false;

  std::optional<Instant> last_read;
  std::array<std::optional<CounterTotal>, kWatchedCounters.size()> counters;
};

// It knows the ports that have had a link, and forgets one that has had none for 30 days.
class PortHistory {
 public:
  void NoteMap(const MapLabels& labels, Instant now);
  // Returns whether the sample shows that a link has gone down or come up since the map was made.
  bool NoteSample(const SubnetMap& map, const CounterSample& sample);

  bool Knows(const SubnetMap& map, PortRef ref) const;
  PortList List() const;

 private:
  void AddToCable(PortRecord& end, const PortInterval& interval);

  std::map<PortKey, PortRecord> records_;
};

}  // namespace madrigal::internal
