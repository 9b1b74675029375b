#include "madrigal/ca/sim/model/fat_tree.h"

#include "madrigal/al/base/status.h"
#include "madrigal/mad/wire/internal/general_info.h"

namespace madrigal::internal {
namespace {

constexpr uint16_t kConnectX5 = 0x1017;
constexpr uint16_t kSwitchIb2 = 0xCF08;
constexpr uint64_t kFirstHostGuid = 0x0002'C903'0010'0000;
constexpr uint64_t kFirstSwitchGuid = 0x0002'C902'0040'0000;
constexpr uint64_t kGuidsPerTier = 0x10000;

// The nodes are the hosts, then the leaves, the spines and the cores.
struct Shape {
  uint64_t radix;
  uint64_t levels;
  uint64_t half = radix / 2;
  uint64_t leaves = levels == 2 ? radix : radix * half;
  uint64_t hosts = leaves * half;
  uint64_t spines = levels == 2 ? half : leaves;
  uint64_t cores = levels == 2 ? 0 : half * half;

  uint64_t leaf(uint64_t index) const { return hosts + index; }
  uint64_t spine(uint64_t index) const { return leaf(leaves) + index; }
  uint64_t core(uint64_t index) const { return spine(spines) + index; }
};

absl::Status AddNode(SubnetMapBuilder& topology, NodeType type, uint64_t guid,
                     std::string description, uint64_t port_count) {
  const bool is_switch = type == NodeType::kSwitch;
  ASSIGN_OR_RETURN(const NodeIndex index,
                   topology.AddNode({.type = type,
                                     .guid = Guid{guid},
                                     .system_image_guid = Guid{guid},
                                     .vendor_id = kMellanoxVendorId,
                                     .device_id = is_switch ? kSwitchIb2 : kConnectX5,
                                     .enhanced_port0 = is_switch,
                                     .description = std::move(description)},
                                    port_count));
  const PortRef end_port = topology.EndPortOf(index);
  topology.port(end_port).guid = Guid{guid + end_port.port};
  return absl::OkStatus();
}

absl::Status AddNodes(SubnetMapBuilder& topology, const Shape& shape) {
  for (uint64_t host = 0; host < shape.hosts; ++host) {
    RETURN_IF_ERROR(AddNode(topology, NodeType::kCa, kFirstHostGuid + 2 * host,
                            fmt::format("node{:05} mlx5_0", host), 1));
  }
  uint64_t first_guid = kFirstSwitchGuid;
  for (const auto& [tier, count] :
       {std::pair("leaf", shape.leaves), {"spine", shape.spines}, {"core", shape.cores}}) {
    for (uint64_t index = 0; index < count; ++index) {
      RETURN_IF_ERROR(AddNode(topology, NodeType::kSwitch, first_guid + index,
                              fmt::format("{}{:04}", tier, index), shape.radix));
    }
    first_guid += kGuidsPerTier;
  }
  return absl::OkStatus();
}

void AddCables(SubnetMapBuilder& topology, const Shape& shape) {
  // Ports are counted from 0 here. The lower half of a switch's ports faces down.
  const auto cable = [&](uint64_t lower, uint64_t lower_port, uint64_t upper, uint64_t upper_port) {
    topology.Connect({static_cast<NodeIndex>(lower), static_cast<PortNumber>(lower_port + 1)},
                     {static_cast<NodeIndex>(upper), static_cast<PortNumber>(upper_port + 1)},
                     LinkRate{LinkWidth::k4x, LinkSpeed::kEdr});
  };
  const uint64_t half = shape.half;
  for (uint64_t host = 0; host < shape.hosts; ++host)
    cable(host, 0, shape.leaf(host / half), host % half);
  for (uint64_t index = 0; index < shape.leaves; ++index) {
    const uint64_t pod = index / half;
    const uint64_t place = index % half;
    for (uint64_t up = 0; up < half; ++up) {
      if (shape.levels == 2) {
        cable(shape.leaf(index), half + up, shape.spine(up), index);
      } else {
        cable(shape.leaf(index), half + up, shape.spine(pod * half + up), place);
        cable(shape.spine(index), half + up, shape.core(place * half + up), pod);
      }
    }
  }
}

}  // namespace

absl::StatusOr<SubnetMapBuilder> MakeFatTree(uint64_t radix, uint64_t levels) {
  if (radix < 2 || radix > SubnetMapBuilder::kPortsPerNodeMax || radix % 2 != 0 ||
      (levels != 2 && levels != 3)) {
    return absl::InvalidArgumentError(
        "a fat tree needs an even radix from 2 to 254, and 2 or 3 levels");
  }
  const Shape shape{radix, levels};
  if (const uint64_t nodes = shape.core(shape.cores); nodes > Raw(kLastUnicastLid)) {
    return Error(Code::kResourceExhausted,
                 "that fat tree has {} nodes, but a subnet has only {} LIDs", nodes,
                 Raw(kLastUnicastLid));
  }
  SubnetMapBuilder topology;
  RETURN_IF_ERROR(AddNodes(topology, shape));
  AddCables(topology, shape);
  return topology;
}

}  // namespace madrigal::internal
