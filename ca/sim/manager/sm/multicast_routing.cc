#include "madrigal/ca/sim/manager/sm/multicast_routing.h"

#include <absl/container/flat_hash_set.h>

#include "madrigal/ca/sim/model/sim_routes.h"

namespace madrigal::internal {
namespace {

void AddBlockToTrees(const NodeState& node, NodeIndex index, const BlockKey& key,
                     const MulticastForwardingTable& table, std::map<Lid, MulticastTree>& trees) {
  for (size_t entry = 0; entry < MulticastForwardingTable::kEntryCount; ++entry) {
    const size_t mlid = Raw(kFirstMulticastLid) + key.block * table.kEntryCount + entry;
    for (unsigned bit = 0; bit < 16 && mlid < Raw(kPermissiveLid); ++bit) {
      const unsigned port = key.port * 16U + bit;
      if ((table.At(entry) >> bit & 1) != 0 && port <= node.port_count())
        trees[static_cast<Lid>(mlid)].push_back({index, static_cast<PortNumber>(port)});
    }
  }
}

}  // namespace

// A switch's route to one LID is one port, so the unicast routes to any one member form a tree.
void RouteMulticast(SimSubnet& subnet, Lid mlid, const std::vector<PortRef>& members,
                    MulticastTree& tree) {
  for (const PortRef port : std::exchange(tree, {}))
    subnet.node(port.node).SetMulticastPort(mlid, port.port, false);
  const auto include = [&](PortRef port) {
    NodeState& node = subnet.node(port.node);
    if (!node.is_switch() || port.port > node.port_count()) return;
    node.SetMulticastPort(mlid, port.port, true);
    tree.push_back(port);
  };
  // A walk ends where an earlier one has been.
  absl::flat_hash_set<PortRef> crossed;
  const auto include_link = [&](PortRef out) {
    const PortRef next = subnet.LinkedPeerOf(out);
    if (!crossed.insert(out).second) return PortRef();
    include(out);
    if (next) include(next);
    return next;
  };
  for (const PortRef member : members) {
    // The first member is the root, whose own walk would cross no link.
    if (member.port == 0 || member == members.front()) include_link(member);
    WalkPosition position{member};
    WalkTables(SimRoutes{subnet, subnet.port(members.front()).lid()}, position, include_link);
  }
}

bool TreeJoins(const SimSubnet& subnet, const MulticastTree& tree,
               const std::vector<PortRef>& members) {
  if (tree.empty()) return members.size() < 2;
  const absl::flat_hash_set<PortRef> ports(tree.begin(), tree.end());
  absl::flat_hash_set<NodeIndex> switches;
  size_t trunk_ends = 0;
  for (const PortRef port : tree) {
    switches.insert(port.node);
    if (port.port == 0) continue;
    const PortRef peer = subnet.LinkedPeerOf(port);
    if (!peer) return false;
    if (subnet.IsStandIn(peer.node)) {
      // Silent neighbours may all be one switch, whose own table is unknown.
      switches.insert(PortRef::kNoNode);
      trunk_ends += 2;
      continue;
    }
    if (!subnet.node(peer.node).is_switch()) continue;
    if (!ports.contains(peer)) return false;
    ++trunk_ends;
  }
  return trunk_ends / 2 + 1 >= switches.size() && std::ranges::all_of(members, [&](PortRef member) {
           return ports.contains(member.port == 0 ? member : subnet.PeerOf(member));
         });
}

std::map<Lid, MulticastTree> ReadMulticastTrees(const SimSubnet& subnet) {
  std::map<Lid, MulticastTree> trees;
  for (NodeIndex index = 0; index < subnet.node_count(); ++index) {
    const NodeState& node = subnet.node(index);
    for (const auto& [key, block] : node.changed_blocks) {
      if (key.attribute == MulticastForwardingTable::kId && node.is_switch())
        AddBlockToTrees(node, index, key, MulticastForwardingTable::FromBytes(block), trees);
    }
  }
  return trees;
}

std::vector<PortRef> LeavesOf(const SimSubnet& subnet, const MulticastTree& tree) {
  std::vector<PortRef> leaves;
  for (const PortRef port : tree) {
    const PortRef peer = subnet.LinkedPeerOf(port);
    if (port.port == 0) leaves.push_back(port);
    if (peer && !subnet.node(peer.node).is_switch()) leaves.push_back(peer);
  }
  return leaves;
}

void ClearMulticastRoutes(NodeState& node) {
  auto& blocks = node.changed_blocks;
  const auto next = static_cast<AttributeId>(Raw(MulticastForwardingTable::kId) + 1);
  blocks.erase(blocks.lower_bound({MulticastForwardingTable::kId}), blocks.lower_bound({next}));
}

}  // namespace madrigal::internal
