#include "madrigal/smi/subnet/graph/blocks.h"

#include <map>
#include <numeric>

namespace madrigal::internal {
namespace {

// With more, the cables between them fill the page.
constexpr size_t kLoneSwitchesMax = 40;

class DisjointSets {
 public:
  explicit DisjointSets(size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  NodeIndex Find(NodeIndex member) {
    while (parents_[member] != member) {
      parents_[member] = parents_[parents_[member]];
      member = parents_[member];
    }
    return member;
  }
  void Join(NodeIndex one, NodeIndex other) { parents_[Find(one)] = Find(other); }

 private:
  std::vector<NodeIndex> parents_;
};

// Leaves that are cabled to each other, as in a torus or a dragonfly, share a block too.
void JoinThoseWithCommonNeighbor(const SubnetMap& map, const std::vector<TieredSwitch>& switches,
                                 DisjointSets& sets) {
  std::vector<std::optional<uint32_t>> tiers(map.nodes.size());
  for (const TieredSwitch& entry : switches) tiers[entry.node] = entry.tier;
  for (const TieredSwitch& common : switches) {
    std::map<uint32_t, NodeIndex> first_by_tier;
    for (const SubnetPort& port : map.nodes[common.node].ports) {
      const std::optional<uint32_t> tier = port.peer ? tiers[port.peer.node] : std::nullopt;
      if (!tier || (*tier != 0 && *tier != common.tier + 1)) continue;
      sets.Join(port.peer.node, first_by_tier.emplace(*tier, port.peer.node).first->second);
    }
  }
}

}  // namespace

std::vector<SwitchBlock> GroupIntoBlocks(const SubnetMap& map,
                                         const std::vector<TieredSwitch>& switches) {
  DisjointSets sets(map.nodes.size());
  if (switches.size() > kLoneSwitchesMax) JoinThoseWithCommonNeighbor(map, switches, sets);
  std::map<NodeIndex, size_t> places;
  std::vector<SwitchBlock> blocks;
  for (const TieredSwitch& entry : switches) {
    const auto [place, is_new] = places.emplace(sets.Find(entry.node), blocks.size());
    if (is_new) blocks.emplace_back();
    blocks[place->second].push_back(&entry);
  }
  for (SwitchBlock& block : blocks) {
    std::ranges::stable_sort(block, {}, [&](const TieredSwitch* entry) -> const std::string& {
      return map.nodes[entry->node].description;
    });
  }
  return blocks;
}

}  // namespace madrigal::internal
