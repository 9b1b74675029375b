// Short names for reports. All are safe for a terminal.
#pragma once

#include "madrigal/smi/subnet/names.h"

namespace madrigal::internal {

// The map must outlast this.
class PortNames {
 public:
  explicit PortNames(const SubnetMap& map, const NameMap& names = {})
      : map_(map), nodes_(map, names) {}

  const SubnetNames& nodes() const { return nodes_; }

  std::string Of(NodeIndex node) const;
  std::string Of(PortRef ref) const { return nodes_.NameOf(map_, ref); }
  // "leaf3 port 7 (to gpu01 mlx5_0)".
  std::string WithPeer(PortRef ref) const;

 private:
  const SubnetMap& map_;
  const SubnetNames nodes_;
};

}  // namespace madrigal::internal
