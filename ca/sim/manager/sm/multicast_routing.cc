#include "madrigal/ca/sim/manager/sm/multicast_routing.h"

#include "madrigal/ca/sim/model/sim_routes.h"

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
    NodeState& node = subnet.node(port.node);
    if (node.is_switch() && port.port <= node.port_count())
      node.SetMulticastPort(mlid, port.port, true);
  };
  const auto include_link = [&](PortRef out) {
    const PortRef next = subnet.LinkedPeerOf(out);
    include(out);
    if (next) include(next);
    return next;
  };
  for (const PortRef member : members) {
    include_link(member);  // The first member is the root, whose own walk crosses no link.
    WalkPosition position{member};
    WalkTables(SimRoutes{subnet, subnet.port(members.front()).lid()}, position, include_link);
  }
}

void ClearMulticastRoutes(NodeState& node) {
  std::erase_if(node.changed_blocks, [](const auto& block) {
    return block.first.attribute == MulticastForwardingTable::kId;
  });
}

}  // namespace madrigal::internal
