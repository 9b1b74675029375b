// Labels for a map's ports, which outlast the map.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "madrigal/smi/subnet/monitor/port_status.h"
#include "madrigal/smi/subnet/names.h"

namespace madrigal::internal {

// The map must outlast this.
class MapLabels {
 public:
  explicit MapLabels(const SubnetMap& map, const NameMap& names = {});

  const SubnetMap& map() const { return map_; }
  PortLabel Of(PortRef ref) const;
  std::optional<NodeIndex> FindNode(Guid guid) const;
  // Empty unless the map has the port and its PortInfo.
  PortRef FindPort(PortKey key) const;

 private:
  const SubnetMap& map_;
  std::vector<std::shared_ptr<const NodeLabel>> nodes_;
  absl::flat_hash_map<Guid, NodeIndex> by_guid_;
};

inline PortKey KeyOf(const SubnetMap& map, PortRef ref) {
  return {map.nodes[ref.node].guid, ref.port};
}

}  // namespace madrigal::internal
