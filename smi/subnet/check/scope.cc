#include "madrigal/smi/subnet/check/scope.h"

#include <set>

#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/smi/subnet/routing/path_walker.h"

namespace madrigal::internal {

Scope::Scope(const SubnetMap& map, std::span<const NodeIndex> hosts) : is_whole_(hosts.empty()) {
  for (const NodeIndex index : hosts) {
    for (size_t number = 0; number < map.nodes[index].ports.size(); ++number) {
      const PortRef ref{index, static_cast<PortNumber>(number)};
      AddCable(map, ref);
      if (!map.nodes[index].is_switch() && map.port(ref).peer) host_ports_.push_back(ref);
    }
  }
}

void Scope::AddCable(const SubnetMap& map, PortRef ref) {
  for (const PortRef end : {ref, map.port(ref).peer}) {
    if (end) ports_.insert({end, {end.node, 0}});
  }
}

void Scope::AddShortestPaths(const SubnetMap& map) {
  std::set<NodeIndex> leaves;
  for (const PortRef ref : host_ports_) leaves.insert(map.port(ref).peer.node);
  for (const NodeIndex leaf : leaves) {
    const std::vector<uint32_t> hops = HopsFrom(map, {leaf});
    std::vector<NodeIndex> queue(leaves.upper_bound(leaf), leaves.end());
    absl::flat_hash_set<NodeIndex> seen(queue.begin(), queue.end());
    for (size_t next = 0; next < queue.size(); ++next) {
      const NodeIndex index = queue[next];
      for (const SubnetPort& port : map.nodes[index].ports) {
        if (!port.peer || !map.nodes[port.peer.node].is_switch() ||
            hops[port.peer.node] >= hops[index])
          continue;
        if (!ports_.contains(port.peer)) AddCable(map, port.peer);
        if (seen.insert(port.peer.node).second) queue.push_back(port.peer.node);
      }
    }
  }
}

void Scope::AddRoutes(const SubnetMap& map, const ForwardingTables& tables,
                      std::span<const Destination> destinations) {
  std::vector<PortRef> sources;
  for (const Destination& destination : destinations) sources.push_back(destination.port);
  PathWalker walker(map, tables, sources);
  for (const Destination& destination : destinations) {
    for (const PathWalker::Hop& hop : walker.HopsTo(destination)) AddCable(map, hop.out);
  }
}

bool Scope::IncludesAny(std::span<const PortRef> refs) const {
  return std::ranges::any_of(refs, [this](PortRef ref) { return Includes(ref); });
}

size_t Scope::CountNodes(const SubnetMap& map) const {
  if (is_whole_) return map.nodes.size();
  return static_cast<size_t>(std::ranges::count(ports_, 0, &PortRef::port));
}

}  // namespace madrigal::internal
