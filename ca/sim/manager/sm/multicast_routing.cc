#include "madrigal/ca/sim/manager/sm/multicast_routing.h"

namespace madrigal::internal {

// A switch's route to one LID is one port, so the unicast routes to any one member form a tree.
void RouteMulticast(SimSubnet& subnet, const std::vector<PortRef>& end_ports, Lid mlid,
                    const std::vector<PortRef>& members) {
  for (const PortRef port : end_ports) {
    NodeState& node = subnet.node(port.node);
    if (node.changed_blocks.empty()) continue;
    for (const PortNumber output : node.MulticastPortsFor(mlid))
      node.SetMulticastPort(mlid, output, false);
  }
  const auto include = [&](PortRef port) {
    if (subnet.node(port.node).is_switch())
      subnet.node(port.node).SetMulticastPort(mlid, port.port, true);
  };
  for (PortRef at : members) {
    const Lid root = subnet.port(members.front()).lid();
    for (size_t hops = 0; at && hops < 2 * DirectedHeader::kHopsMax + 2; ++hops) {
      include(at);
      const NodeState& node = subnet.node(at.node);
      if (!node.is_switch() && hops > 0) break;
      const PortRef out{at.node, node.is_switch() ? node.OutputPortFor(root) : at.port};
      if (out.port > node.port_count()) break;
      include(out);
      at = subnet.LinkedPeerOf(out);
    }
  }
}

void ClearMulticastRoutes(NodeState& node) {
  std::erase_if(node.changed_blocks, [](const auto& block) {
    return block.first.attribute == MulticastForwardingTable::kId;
  });
}

}  // namespace madrigal::internal
