// A map that is being built, within limits, from a file, a generator or a discovery.
#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "madrigal/smi/subnet/names.h"

namespace madrigal::internal {

class SubnetMapBuilder {
 public:
  SubnetMapBuilder() = default;
  // Goes on with a map that was built within the limits.
  explicit SubnetMapBuilder(SubnetMap map);

  // Above anything that one subnet's 49,151 LIDs allow, and low enough to bound the tables' memory.
  static constexpr size_t kNodesMax = 65'536;
  static constexpr size_t kSwitchesMax = 8'192;
  static constexpr size_t kPortsMax = size_t{1} << 20;
  static constexpr size_t kPortsPerNodeMax = 254;

  // These fail at a limit.
  absl::StatusOr<NodeIndex> AddNode(SubnetNode node, size_t port_count);
  absl::Status GrowPorts(NodeIndex node, size_t port_count);

  void Connect(PortRef one, PortRef other, std::optional<LinkRate> rate);
  void Disconnect(PortRef end);
  void ApplyNames(const NameMap& names) { madrigal::ApplyNames(names, map_); }
  void AddGap(SubnetGap gap) { map_.gaps.push_back(std::move(gap)); }
  // Keeps the first few, since a damaged file can give one for each line.
  void Warn(std::string warning);

  const SubnetMap& map() const { return map_; }
  SubnetMap TakeMap() && { return std::move(map_); }
  const std::vector<SubnetNode>& nodes() const { return map_.nodes; }
  SubnetNode& node(NodeIndex index) { return map_.nodes[index]; }
  std::vector<SubnetGap>& gaps() { return map_.gaps; }
  SubnetPort& port(PortRef ref) { return map_.nodes[ref.node].ports[ref.port]; }
  std::vector<std::string> warnings() const;

  // The port with this GUID, or else the first cabled port of the node with it.
  PortRef FindByGuid(Guid guid) const;
  // Port 0 of a switch, or an adapter's first cabled port.
  PortRef EndPortOf(NodeIndex index) const;
  // Where the fabric was discovered from, or else its first cabled host.
  PortRef origin() const;
  void set_origin(PortRef origin) { map_.origin = origin; }

 private:
  SubnetMap map_;
  size_t switch_count_ = 0;
  size_t port_count_ = 0;
  std::vector<std::string> warnings_;
  size_t warning_count_ = 0;
};

// A node with what its NodeInfo says, but with no ports yet.
SubnetNode NodeWith(const NodeInfo& info);
// Ports with no GUID follow their node's, as on most real adapters.
void FillInPortGuids(SubnetNode& node);

// "'node01 mlx5_0' (0x0002c90300100000)", with the description shortened.
std::string DescribeNode(const std::string& description, Guid guid);

}  // namespace madrigal::internal
