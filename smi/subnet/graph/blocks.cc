#include "madrigal/smi/subnet/graph/blocks.h"

#include <map>

#include "madrigal/smi/subnet/map/descriptions.h"
#include "madrigal/smi/subnet/map/node_sets.h"

namespace madrigal::internal {
namespace {

// Leaves that are cabled to each other, as in a torus or a dragonfly, share a pod too.
NodeSets PodsOf(const SubnetMap& map, const std::vector<TieredSwitch>& switches) {
  NodeSets pods(map.nodes.size());
  std::vector<std::optional<uint32_t>> tiers(map.nodes.size());
  for (const TieredSwitch& entry : switches) tiers[entry.node] = entry.tier;
  for (const TieredSwitch& common : switches) {
    std::map<uint32_t, NodeIndex> first_by_tier{{common.tier, common.node}};
    for (const SubnetPort& port : map.nodes[common.node].ports) {
      const std::optional<uint32_t> tier = port.peer ? tiers[port.peer.node] : std::nullopt;
      if (!tier || (*tier != 0 && *tier != common.tier + 1)) continue;
      pods.Join(port.peer.node, first_by_tier.emplace(*tier, port.peer.node).first->second);
    }
  }
  return pods;
}

std::string ChassisOf(const SubnetMap& map, NodeIndex chip) {
  const std::optional<ManagedName> name = ManagedNameIn(map.nodes[chip].description);
  return name ? std::string(name->system) : ToString(map.nodes[chip].system_image_guid);
}

}  // namespace

std::vector<SwitchBlock> GroupIntoBlocks(const SubnetMap& map,
                                         const std::vector<TieredSwitch>& switches,
                                         Grouping grouping) {
  NodeSets pods = PodsOf(map, switches);
  const auto group_of = [&](NodeIndex node) -> std::pair<NodeIndex, std::string> {
    if (grouping == Grouping::kNone) return {node, ""};
    if (grouping == Grouping::kByTier) return {};
    if (IsChassisChip(map, node)) return {PortRef::kNoNode, ChassisOf(map, node)};
    return {pods.SetOf(node), ""};
  };
  std::map<std::pair<uint32_t, decltype(group_of(0))>, size_t> places;
  std::vector<SwitchBlock> blocks;
  for (const TieredSwitch& entry : switches) {
    const auto [place, is_new] =
        places.emplace(std::pair(entry.tier, group_of(entry.node)), blocks.size());
    if (is_new) blocks.emplace_back();
    blocks[place->second].push_back(&entry);
  }
  return blocks;
}

}  // namespace madrigal::internal
