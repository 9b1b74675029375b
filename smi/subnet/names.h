// The names by which people know a subnet's nodes.
#pragma once

#include <map>
#include <memory>
#include <string_view>

#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal {

// Names that stand in for descriptions, by node GUID.
using NameMap = std::map<Guid, std::string>;

// Reads the node name map of infiniband-diags and OpenSM: lines of 0xGUID "name".
absl::StatusOr<NameMap> LoadNameMap(const std::string& path);

// A name is a description, a name from the name map, a host (the first word of either), a switch's
// own name ("leaf3" in "MF0;leaf3:MQM9700/U1") or a GUID with its "0x", in any letter case. This
// keeps no reference to the map, and any thread may call any method.
class SubnetNames {
 public:
  explicit SubnetNames(const SubnetMap& map, const NameMap& names = {});
  // Moving copies, so that none is ever empty.
  SubnetNames(const SubnetNames&) = default;
  SubnetNames& operator=(const SubnetNames&) = default;

  // A short name that fits this node alone, or else its GUID. Any bytes, as in a description.
  const std::string& NameOf(NodeIndex node) const;

  // In the map's order. A whole description fits better than a part of one.
  std::vector<NodeIndex> NodesCalled(std::string_view name) const;
  // kNotFound suggests near names, and kInvalidArgument lists the nodes that the name fits.
  absl::StatusOr<NodeIndex> FindNode(std::string_view name) const;
  // Names with commas and Slurm's ranges, such as "gpu[01-18],store1". A host stands for all its
  // adapters. Each node comes once, in the map's order.
  absl::StatusOr<std::vector<NodeIndex>> FindNodes(std::string_view hosts) const;

 private:
  class Index;

  std::shared_ptr<const Index> index_;
};

}  // namespace madrigal
