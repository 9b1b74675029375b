#include "madrigal/smi/subnet/monitor/port_history.h"

#include <absl/container/flat_hash_map.h>

#include "madrigal/smi/subnet/map/link_limits.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

constexpr Duration kMemory = std::chrono::days(30);

PortKey KeyOf(const SubnetMap& map, PortRef ref) { return {map.nodes[ref.node].guid, ref.port}; }

// Finds the ports of a map by key, whatever the order of the map's nodes.
class PortFinder {
 public:
  explicit PortFinder(const SubnetMap& map) : map_(map) {
    for (NodeIndex index = 0; index < map.nodes.size(); ++index)
      nodes_.emplace(map.nodes[index].guid, index);
  }

  // Empty unless the map has the port and its PortInfo.
  PortRef Find(PortKey key) const {
    const auto node = nodes_.find(key.node);
    if (node == nodes_.end()) return {};
    const std::vector<SubnetPort>& ports = map_.nodes[node->second].ports;
    return key.port < ports.size() && ports[key.port].info ? PortRef{node->second, key.port}
                                                           : PortRef();
  }

 private:
  const SubnetMap& map_;
  absl::flat_hash_map<Guid, NodeIndex> nodes_;
};

void Describe(const SubnetMap& map, PortRef ref, PortRecord& record) {
  const SubnetPort& port = map.port(ref);
  record.type = map.nodes[ref.node].type;
  if (!map.nodes[ref.node].description.empty())
    record.description = map.nodes[ref.node].description;
  record.lid = map.end_port(ref).lid;
  record.state = StateOf(port);
  record.rate = port.rate;
  const std::optional<LinkRate> best = BestCommonRate(map, ref, Ability::kSupported);
  record.is_below_supported_rate =
      port.rate && best && IsSlower(*port.rate, *best) && !MayBeBuiltForItsRate(map, ref);
  if (!port.peer) return;
  record.peer = KeyOf(map, port.peer);
  record.peer_description = map.nodes[port.peer.node].description;
}

// A port that cannot be reached is down if the port that it was cabled to is, or has another peer.
std::optional<PortState> StateByPeer(const SubnetMap& map, const PortFinder& finder,
                                     const PortRecord& record) {
  const PortRef peer = record.peer ? finder.Find(*record.peer) : PortRef();
  if (!peer) return std::nullopt;
  const SubnetPort& far = map.port(peer);
  const bool has_left =
      StateOf(far) == PortState::kDown || (far.peer && KeyOf(map, far.peer) != record.key);
  return has_left ? std::optional(PortState::kDown) : std::nullopt;
}

// Returns the rise.
uint64_t Accumulate(std::optional<CounterTotal>& total, const CounterPair& reading) {
  if (!reading.Higher()) return 0;
  if (total) return total->Add(reading);
  total.emplace(reading);
  return 0;
}

}  // namespace

void PortHistory::NoteMap(const SubnetMap& map, Instant now) {
  for (const SubnetNode& node : map.nodes) {
    for (size_t number = 1; number < node.ports.size(); ++number) {
      const PortKey key{node.guid, static_cast<PortNumber>(number)};
      if (StateOf(node.ports[number]) > PortState::kDown) records_[key].key = key;
    }
  }
  const PortFinder finder(map);
  for (auto& [key, record] : records_) {
    if (const PortRef ref = finder.Find(key)) {
      Describe(map, ref, record);
    } else {
      record.state = StateByPeer(map, finder, record);
      record.rate.reset();
      record.is_below_supported_rate = record.counters_are_fresh = false;
    }
    if (!record.state) continue;
    const bool is_up = record.state != PortState::kDown;
    if (std::exchange(record.was_up, is_up) && !is_up) ++record.downs_seen;
    if (is_up) record.last_up = now;
  }
  std::erase_if(records_,
                [now](const auto& entry) { return now - entry.second.last_up > kMemory; });
}

bool PortHistory::NoteSample(const SubnetMap& map, const CounterSample& sample) {
  for (auto& [key, record] : records_) record.counters_are_fresh = false;
  bool any_down = false;
  for (NodeIndex index = 0; index < sample.size(); ++index) {
    for (const PortReading& reading : sample[index].ports) {
      const auto entry = records_.find(KeyOf(map, {index, reading.port}));
      if (entry == records_.end() || !reading.status.ok()) continue;
      PortRecord& record = entry->second;
      record.counters_are_fresh = true;
      for (size_t place = 0; place < kWatchedCounters.size(); ++place) {
        const uint64_t rise =
            Accumulate(record.counters[place], reading.FindBoth(kWatchedCounters[place]));
        if (kWatchedCounters[place].bit != PortCountersExtended::kLinkDowns.bit) continue;
        record.downs_counted += rise;
        any_down = any_down || rise > 0;
      }
    }
  }
  return any_down;
}

bool PortHistory::Knows(const SubnetMap& map, PortRef ref) const {
  return map.port(ref).info && records_.contains(KeyOf(map, ref));
}

std::vector<PortRecord> PortHistory::Records() const {
  std::vector<PortRecord> records;
  records.reserve(records_.size());
  for (const auto& [key, record] : records_) records.push_back(record);
  return records;
}

}  // namespace madrigal::internal
