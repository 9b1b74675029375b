// What a run of maps and counter samples says about each port. It does no I/O.
#pragma once

#include <map>

#include "madrigal/smi/subnet/sweep/counter_total.h"

namespace madrigal::internal {

inline constexpr auto kWatchedCounters = [] {
  using Wide = PortCountersExtended;
  const auto join = [](const auto&... parts) { return std::array{parts...}; };
  return std::apply(join, std::tuple_cat(kTrafficCounters, kErrorCounters,
                                         std::tuple(Wide::kTransmitWait, Wide::kQp1Dropped)));
}();

struct PortKey {
  Guid node{};
  PortNumber port = 0;

  auto operator<=>(const PortKey&) const = default;
};

struct PortRecord {
  PortKey key;
  NodeType type = NodeType::kCa;
  std::string description;
  Lid lid{};
  // The last that it had, even if the link has gone since.
  std::optional<PortKey> peer;
  std::string peer_description;

  std::optional<PortState> state;  // Nothing while neither end of its cable answers.
  std::optional<LinkRate> rate;
  bool is_below_supported_rate = false;
  Instant last_up;
  bool was_up = false;  // When its state was last known.

  bool counters_are_fresh = false;
  std::array<std::optional<CounterTotal>, kWatchedCounters.size()> counters;

  // A short flap shows only in the port's own counter, and not every port counts a long one.
  uint64_t downs_seen = 0;
  uint64_t downs_counted = 0;
  uint64_t flaps() const { return std::max(downs_seen, downs_counted); }
};

// It knows the ports that have had a link, and forgets one that has had none for 30 days.
class PortHistory {
 public:
  void NoteMap(const SubnetMap& map, Instant now);
  // Returns whether any link has gone down since the sample before.
  bool NoteSample(const SubnetMap& map, const CounterSample& sample);

  bool Knows(const SubnetMap& map, PortRef ref) const;
  std::vector<PortRecord> Records() const;

 private:
  std::map<PortKey, PortRecord> records_;
};

}  // namespace madrigal::internal
