#include "madrigal/smi/subnet/map/builder.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/map/descriptions.h"

namespace madrigal::internal {
namespace {

constexpr size_t kWarningsMax = 20;

absl::Status OverLimit(size_t limit, std::string_view what) {
  return Error(Code::kResourceExhausted, "the fabric has more than the limit of {} {}", limit,
               what);
}

}  // namespace

SubnetMapBuilder::SubnetMapBuilder(SubnetMap map) : map_(std::move(map)) {
  for (const SubnetNode& node : map_.nodes) {
    if (node.is_switch()) ++switch_count_;
    port_count_ += node.ports.size() - 1;
  }
}

absl::StatusOr<NodeIndex> SubnetMapBuilder::AddNode(SubnetNode node, size_t port_count) {
  if (map_.nodes.size() == kNodesMax) return OverLimit(kNodesMax, "nodes");
  if (node.is_switch() && ++switch_count_ > kSwitchesMax)
    return OverLimit(kSwitchesMax, "switches");
  node.ports.resize(1);
  map_.nodes.push_back(std::move(node));
  const auto index = static_cast<NodeIndex>(map_.nodes.size() - 1);
  RETURN_IF_ERROR(GrowPorts(index, port_count));
  return index;
}

absl::Status SubnetMapBuilder::GrowPorts(NodeIndex node, size_t port_count) {
  if (port_count < 1 || port_count > kPortsPerNodeMax) {
    return Error(Code::kInvalidArgument, "ports run from 1 to {}, so {} cannot be",
                 kPortsPerNodeMax, port_count);
  }
  std::vector<SubnetPort>& ports = map_.nodes[node].ports;
  if (port_count < ports.size()) return absl::OkStatus();
  port_count_ += port_count + 1 - ports.size();
  if (port_count_ > kPortsMax) return OverLimit(kPortsMax, "ports");
  ports.resize(port_count + 1);
  return absl::OkStatus();
}

void SubnetMapBuilder::Connect(PortRef one, PortRef other, std::optional<LinkRate> rate) {
  port(one).peer = other;
  port(other).peer = one;
  port(one).rate = port(other).rate = rate;
}

void SubnetMapBuilder::Disconnect(PortRef end) {
  for (const PortRef each : {end, port(end).peer}) {
    port(each).peer = {};
    port(each).rate.reset();
  }
}

void SubnetMapBuilder::Warn(std::string warning) {
  if (++warning_count_ <= kWarningsMax) warnings_.push_back(std::move(warning));
}

std::vector<std::string> SubnetMapBuilder::warnings() const {
  std::vector<std::string> all = warnings_;
  if (warning_count_ > kWarningsMax)
    all.push_back(fmt::format("and {} more", warning_count_ - kWarningsMax));
  return all;
}

PortRef SubnetMapBuilder::FindByGuid(Guid guid) const {
  if (guid == Guid{0}) return {};
  PortRef by_node_guid;
  for (NodeIndex index = 0; index < map_.nodes.size(); ++index) {
    const auto& ports = map_.nodes[index].ports;
    const auto port = std::ranges::find(ports, guid, &SubnetPort::guid);
    if (port != ports.end()) return {index, static_cast<PortNumber>(port - ports.begin())};
    if (!by_node_guid && map_.nodes[index].guid == guid) by_node_guid = EndPortOf(index);
  }
  return by_node_guid;
}

PortRef SubnetMapBuilder::EndPortOf(NodeIndex index) const {
  const SubnetNode& node = map_.nodes[index];
  if (node.is_switch()) return {index, 0};
  for (size_t number = 1; number < node.ports.size(); ++number) {
    if (node.ports[number].peer) return {index, static_cast<PortNumber>(number)};
  }
  return {index, 1};
}

PortRef SubnetMapBuilder::origin() const {
  if (map_.origin) return map_.origin;
  for (NodeIndex index = 0; index < map_.nodes.size(); ++index) {
    const PortRef port = EndPortOf(index);
    if (map_.nodes[index].type == NodeType::kCa && map_.nodes[index].ports[port.port].peer)
      return port;
  }
  return EndPortOf(0);
}

SubnetNode NodeWith(const NodeInfo& info) {
  return {.type = info.Get(NodeInfo::kNodeType),
          .guid = info.Get(NodeInfo::kNodeGuid),
          .system_image_guid = info.Get(NodeInfo::kSystemImageGuid),
          .vendor_id = info.Get(NodeInfo::kVendorId),
          .device_id = info.Get(NodeInfo::kDeviceId)};
}

void FillInPortGuids(SubnetNode& node) {
  for (size_t number = node.is_switch() ? 0 : 1;
       number < (node.is_switch() ? 1 : node.ports.size()); ++number) {
    if (node.ports[number].guid == Guid{0}) node.ports[number].guid = Guid{Raw(node.guid) + number};
  }
}

std::string DescribeNode(const std::string& description, Guid guid) {
  return fmt::format("{} ({})", Quoted(ShortName(description)), ToString(guid));
}

}  // namespace madrigal::internal
