// A fabric's nodes and cables, as a file or a generator describes them.
#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "madrigal/mad/wire/link.h"

namespace madrigal::internal {

using NodeIndex = uint32_t;

struct PortRef {
  static constexpr NodeIndex kNoNode = UINT32_MAX;

  NodeIndex node = kNoNode;
  PortNumber port = 0;

  explicit operator bool() const { return node != kNoNode; }
  auto operator<=>(const PortRef&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const PortRef& ref) {
    return Hash::combine(std::move(hash), ref.node, ref.port);
  }
};

struct TopologyPort {
  Guid guid{};  // On a switch only port 0 has a GUID and a LID.
  Lid lid{};
  uint8_t lmc = 0;
  LinkRate rate;
  PortRef peer;
};

struct TopologyNode {
  NodeType type = NodeType::kCa;
  Guid guid{};
  Guid system_image_guid{};
  uint32_t vendor_id = 0;
  uint16_t device_id = 0;
  bool enhanced_port0 = false;
  std::string description;
  std::vector<TopologyPort> ports;  // By number, so there is one more than the node has.

  bool is_switch() const { return type == NodeType::kSwitch; }
};

class Topology {
 public:
  // Above anything that one subnet's 49,151 LIDs allow, and low enough to bound the tables' memory.
  static constexpr size_t kNodesMax = 65'536;
  static constexpr size_t kSwitchesMax = 8'192;
  static constexpr size_t kPortsMax = size_t{1} << 20;
  static constexpr size_t kPortsPerNodeMax = 254;

  // These fail at a limit.
  absl::StatusOr<NodeIndex> AddNode(TopologyNode node, size_t port_count);
  absl::Status GrowPorts(NodeIndex node, size_t port_count);

  void Connect(PortRef one, PortRef other, LinkRate rate);
  // Keeps the first few, since a damaged file can give one for each line.
  void Warn(std::string warning);

  const std::vector<TopologyNode>& nodes() const { return nodes_; }
  TopologyNode& node(NodeIndex index) { return nodes_[index]; }
  TopologyPort& port(PortRef ref) { return nodes_[ref.node].ports[ref.port]; }
  std::vector<std::string> warnings() const;

  // The port with this GUID, or else the first cabled port of the node with it.
  PortRef FindByGuid(Guid guid) const;
  // Port 0 of a switch, or an adapter's first cabled port.
  PortRef EndPortOf(NodeIndex index) const;
  // Where the fabric was discovered from, or else its first cabled host.
  PortRef origin() const;
  void set_origin(PortRef origin) { origin_ = origin; }

 private:
  std::vector<TopologyNode> nodes_;
  PortRef origin_;
  size_t switch_count_ = 0;
  size_t port_count_ = 0;
  std::vector<std::string> warnings_;
  size_t warning_count_ = 0;
};

// "'node01 mlx5_0' (0x0002c90300100000)".
std::string DescribeNode(const std::string& description, Guid guid);

}  // namespace madrigal::internal
