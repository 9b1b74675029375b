#include "madrigal/ca/sim/node/adapter_attributes.h"

#include "madrigal/al/base/status.h"
#include "madrigal/ca/sim/node/vendor_agent.h"

namespace madrigal::internal {
namespace {

PortAttributes AttributesOf(const SimSubnet& subnet, PortRef ref) {
  const PortData& port = subnet.port(ref);
  const LinkRate rate = subnet.RateOf(ref).value_or(LinkRate());
  return {.number = ref.port,
          .guid = port.guid,
          .subnet_prefix = port.gid().prefix,
          .link_layer_name = "InfiniBand",
          .state = port.state(),
          .physical_state = port.info.Get(PortInfo::kPhysicalState),
          .lid = port.lid(),
          .lmc = port.info.Get(PortInfo::kLmc),
          .sm_lid = port.info.Get(PortInfo::kSmLid),
          .sm_sl = port.info.Get(PortInfo::kSmSl),
          .subnet_timeout = port.info.Get(PortInfo::kSubnetTimeout),
          .capability_mask = port.info.Get(PortInfo::kCapabilityMask),
          .rate_gbps = Gbps(rate),
          .fdr10 = rate.speed == LinkSpeed::kFdr10,
          .p_keys = subnet.node(ref.node).PKeysOf(ref.port),
          .gids = {port.gid()}};
}

}  // namespace

absl::Status CheckLocalPort(const NodeState& node, PortNumber number) {
  if (node.is_switch() ? number == 0 : number >= 1 && number <= node.port_count())
    return absl::OkStatus();
  return Error(Code::kNotFound, "{} has no port {}", kSimDeviceName, number);
}

CaAttributes AdapterAttributesOf(const SimSubnet& subnet, NodeIndex index) {
  const NodeState& node = subnet.node(index);
  CaAttributes attributes{.name = std::string(kSimDeviceName),
                          .node_type = node.info.Get(NodeInfo::kNodeType),
                          .node_guid = node.info.Get(NodeInfo::kNodeGuid),
                          .system_image_guid = node.info.Get(NodeInfo::kSystemImageGuid),
                          .model = "madrigal-sim",
                          .firmware_version = FirmwareVersionOf(node),
                          .hardware_version = "0"};
  const size_t last = node.is_switch() ? 0 : node.port_count();
  for (size_t number = node.is_switch() ? 0 : 1; number <= last; ++number)
    attributes.ports.push_back(AttributesOf(subnet, {index, static_cast<PortNumber>(number)}));
  return attributes;
}

}  // namespace madrigal::internal
