#include "madrigal/smi/subnet/graph/tiers.h"

#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {

std::vector<TieredSwitch> SortIntoTiers(const SubnetMap& map) {
  std::vector<TieredSwitch> switches;
  std::vector<size_t> host_counts(map.nodes.size());
  for (NodeIndex index = 0; index < map.nodes.size(); ++index) {
    if (!map.nodes[index].is_switch()) continue;
    TieredSwitch& entry = switches.emplace_back(TieredSwitch{.node = index});
    for (const SubnetPort& port : map.nodes[index].ports) {
      if (port.peer && IsHost(map.nodes[port.peer.node])) entry.hosts.push_back(port.peer);
    }
    host_counts[index] = entry.hosts.size();
  }
  // A few management or storage hosts do not make a spine a leaf.
  std::vector<NodeIndex> leaves;
  for (const TieredSwitch& entry : switches) {
    const auto has_far_more = [&](const SubnetPort& port) {
      return port.peer && host_counts[port.peer.node] >= 3 * entry.hosts.size();
    };
    if (!entry.hosts.empty() && std::ranges::none_of(map.nodes[entry.node].ports, has_far_more))
      leaves.push_back(entry.node);
  }
  const std::vector<uint32_t> hops = HopsFrom(map, leaves);
  for (TieredSwitch& entry : switches)
    entry.tier = hops[entry.node] == kUnreachable ? 0 : hops[entry.node];
  return switches;
}

}  // namespace madrigal::internal
