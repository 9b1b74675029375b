#include "madrigal/ca/sim/manager/sm/reach.h"

namespace madrigal::internal {

std::vector<PortRef> ReachableEndPorts(const SimSubnet& subnet, PortRef start) {
  // A switch's port 0 need not say that it has a link.
  if (start.port != 0 && !subnet.port(start).link_up()) return {};
  std::vector<PortRef> reached{start};
  std::vector<bool> switch_seen(subnet.node_count());
  switch_seen[start.node] = true;
  const auto cross = [&](PortRef from) {
    const PortRef peer = subnet.LinkedPeerOf(from);
    if (!peer || peer == start || subnet.IsStandIn(peer.node)) return;
    if (subnet.node(peer.node).is_switch() && switch_seen[peer.node]) return;
    switch_seen[peer.node] = true;
    reached.push_back(subnet.EndPortOf(peer));
  };
  size_t next = 0;
  for (size_t hops = 0; hops < DirectedHeader::kHopsMax; ++hops) {
    for (const size_t level_end = reached.size(); next < level_end; ++next) {
      const PortRef here = reached[next];
      const NodeState& node = subnet.node(here.node);
      if (!node.is_switch() && here == start) cross(here);
      for (PortNumber port = 1; node.is_switch() && port <= node.port_count(); ++port)
        cross({here.node, port});
    }
  }
  return reached;
}

}  // namespace madrigal::internal
