#include "madrigal/smi/subnet/monitor/map_labels.h"

#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {

MapLabels::MapLabels(const SubnetMap& map, const NameMap& names) : map_(map) {
  const SubnetNames short_names(map, names);
  nodes_.reserve(map.nodes.size());
  for (NodeIndex index = 0; index < map.nodes.size(); ++index) {
    const SubnetNode& node = map.nodes[index];
    const auto mapped = names.find(node.guid);
    nodes_.push_back(std::make_shared<const NodeLabel>(
        NodeLabel{node.guid, node.type, mapped != names.end() ? mapped->second : node.description,
                  short_names.NameOf(index)}));
    by_guid_.emplace(node.guid, index);
  }
}

PortLabel MapLabels::Of(PortRef ref) const {
  return {nodes_[ref.node], ref.port, NeedsPortNumber(map_, ref)};
}

std::optional<NodeIndex> MapLabels::FindNode(Guid guid) const {
  const auto node = by_guid_.find(guid);
  return node != by_guid_.end() ? std::optional(node->second) : std::nullopt;
}

PortRef MapLabels::FindPort(PortKey key) const {
  const std::optional<NodeIndex> node = FindNode(key.node);
  if (!node) return {};
  const std::vector<SubnetPort>& ports = map_.nodes[*node].ports;
  return key.port < ports.size() && ports[key.port].info ? PortRef{*node, key.port} : PortRef();
}

}  // namespace madrigal::internal
