#include "madrigal/smi/subnet/map/tiers.h"

#include <set>

#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

std::set<NodeIndex> SwitchesBeside(const SubnetMap& map, NodeIndex index) {
  std::set<NodeIndex> switches;
  for (const SubnetPort& port : map.nodes[index].ports) {
    if (port.peer && map.nodes[port.peer.node].is_switch()) switches.insert(port.peer.node);
  }
  return switches;
}

// A leaf whose hosts are all off looks like a switch above the spines. But it is cabled as another
// leaf is, which a core is only inside a chassis.
bool IsEmptyLeaf(const SubnetMap& map, NodeIndex index, const std::vector<uint32_t>& hops) {
  if (hops[index] != 2 || IsChassisChip(map, index)) return false;
  const std::set<NodeIndex> own = SwitchesBeside(map, index);
  const auto is_spine = [&](NodeIndex node) { return hops[node] == 1; };
  if (own.size() < 2 || !std::ranges::all_of(own, is_spine)) return false;
  return std::ranges::any_of(SwitchesBeside(map, *own.begin()), [&](NodeIndex leaf) {
    return hops[leaf] == 0 && std::ranges::includes(SwitchesBeside(map, leaf), own);
  });
}

}  // namespace

bool IsChassisChip(const SubnetMap& map, NodeIndex node) {
  const SubnetNode& chip = map.nodes[node];
  if (const std::optional<ManagedName> name = ManagedNameIn(chip.description))
    return name->place.find('/') != std::string_view::npos;
  return chip.system_image_guid != Guid{} &&
         std::ranges::any_of(SwitchesBeside(map, node), [&](NodeIndex other) {
           return other != node && map.nodes[other].system_image_guid == chip.system_image_guid;
         });
}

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
  for (TieredSwitch& entry : switches) {
    if (hops[entry.node] != kUnreachable && !IsEmptyLeaf(map, entry.node, hops))
      entry.tier = hops[entry.node];
  }
  return switches;
}

}  // namespace madrigal::internal
