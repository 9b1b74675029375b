#include "madrigal/smi/subnet/names/node_records.h"

#include <absl/container/flat_hash_map.h>

#include "madrigal/al/base/status.h"
#include "madrigal/smi/subnet/map/builder.h"

namespace madrigal::internal {

absl::StatusOr<SubnetMap> MapOfNodeRecords(std::span<const NodeRecord> records) {
  SubnetMapBuilder builder;
  absl::flat_hash_map<Guid, NodeIndex> by_guid;
  for (const NodeRecord& record : records) {
    const NodeInfo info = record.Get(NodeRecord::kNodeInfo);
    SubnetNode node = NodeWith(info);
    node.description = record.Get(NodeRecord::kDescription);
    const PortNumber number = node.is_switch() ? 0 : info.Get(NodeInfo::kLocalPort);
    const auto [entry, is_new] = by_guid.try_emplace(node.guid);
    if (is_new) {
      ASSIGN_OR_RETURN(entry->second,
                       builder.AddNode(std::move(node), info.Get(NodeInfo::kPortCount)));
    }
    if (number >= builder.node(entry->second).ports.size()) continue;
    SubnetPort& port = builder.port({entry->second, number});
    port.guid = info.Get(NodeInfo::kPortGuid);
    port.lid = record.Get(NodeRecord::kLid);
  }
  return std::move(builder).TakeMap();
}

std::vector<PortNumber> PortsWithLids(const SubnetNode& node) {
  std::vector<PortNumber> ports;
  for (size_t number = 0; number < node.ports.size(); ++number) {
    if (IsUnicast(node.ports[number].lid)) ports.push_back(static_cast<PortNumber>(number));
  }
  return ports;
}

std::optional<NodeIndex> OtherNodeWithLidOf(const SubnetMap& map, PortRef ref) {
  const Lid lid = map.port(ref).lid;
  for (NodeIndex index = 0; index < map.nodes.size(); ++index) {
    if (index != ref.node && std::ranges::count(map.nodes[index].ports, lid, &SubnetPort::lid) > 0)
      return index;
  }
  return std::nullopt;
}

}  // namespace madrigal::internal
