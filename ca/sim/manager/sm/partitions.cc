#include "madrigal/ca/sim/manager/sm/partitions.h"

namespace madrigal::internal {
namespace {

std::optional<PartitionRule> RuleFor(const Partition& partition, NodeType type, Guid guid,
                                     bool is_manager) {
  std::optional<PartitionRule> latest = is_manager ? partition.for_manager : std::nullopt;
  const auto consider = [&](const auto& rules, auto key) {
    const auto rule = rules.find(key);
    if (rule != rules.end() && (!latest || rule->second.order > latest->order))
      latest = rule->second;
  };
  consider(partition.by_type, type);
  consider(partition.by_guid, guid);
  return latest;
}

// The default partition comes first, or second if a rule puts another there, so that a table that
// overflows keeps both.
std::vector<uint16_t> KeysOf(const PartitionPlan& plan, const SimSubnet& subnet, PortRef end_port,
                             bool is_manager) {
  const NodeType type = subnet.node(end_port.node).info.Get(NodeInfo::kNodeType);
  std::vector<uint16_t> keys;
  int placed_first = 0;
  for (const auto& [number, partition] : plan.partitions) {
    const std::optional<PartitionRule> rule =
        RuleFor(partition, type, subnet.port(end_port).guid, is_manager);
    if (!rule) continue;
    const bool is_default = number == kDefaultPartition;
    // Otherwise nobody could reach the SA.
    const bool is_full = rule->is_full || (is_default && is_manager);
    const bool goes_ahead = is_default || (rule->comes_first && placed_first == 0);
    keys.insert(goes_ahead ? keys.begin() + placed_first++ : keys.end(),
                is_full ? AsFullMember(number) : number);
  }
  return keys;
}

PortRef SwitchPortFacing(const SimSubnet& subnet, PortRef end_port) {
  const PortRef peer = subnet.LinkedPeerOf(end_port);
  return peer && subnet.node(peer.node).is_switch() ? peer : PortRef();
}

}  // namespace

void ApplyPartitions(const PartitionPlan& plan, SimSubnet& subnet, PortRef end_port,
                     bool is_manager) {
  subnet.node(end_port.node).SetPKeys(end_port.port, KeysOf(plan, subnet, end_port, is_manager));
  const PortRef guard = SwitchPortFacing(subnet, end_port);
  if (!guard) return;
  const SwitchInfo& can = subnet.node(guard.node).switch_info;
  subnet.port(guard)
      .info.Set(PortInfo::kPartitionEnforcementInbound, can.Get(SwitchInfo::kInboundEnforcementCap))
      .Set(PortInfo::kPartitionEnforcementOutbound, can.Get(SwitchInfo::kOutboundEnforcementCap));
  GuardWithOwnKeys(subnet, end_port);
}

void GuardWithOwnKeys(SimSubnet& subnet, PortRef end_port) {
  const PortRef guard = SwitchPortFacing(subnet, end_port);
  if (!guard) return;
  const PortInfo& info = subnet.port(guard).info;
  if (!info.Get(PortInfo::kPartitionEnforcementInbound) &&
      !info.Get(PortInfo::kPartitionEnforcementOutbound))
    return;
  std::vector<uint16_t> keys = subnet.node(end_port.node).PKeysOf(end_port.port);
  std::erase_if(keys, [](uint16_t key) { return !IsValidPKey(key); });
  subnet.node(guard.node).SetPKeys(guard.port, keys);
}

void UnguardNewTrunks(SimSubnet& subnet, NodeIndex index) {
  for (PortNumber number = 1; number <= subnet.node(index).port_count(); ++number) {
    PortData& port = subnet.port({index, number});
    if (port.state() != PortState::kInit || !SwitchPortFacing(subnet, {index, number})) continue;
    port.info.Set(PortInfo::kPartitionEnforcementInbound, false)
        .Set(PortInfo::kPartitionEnforcementOutbound, false);
  }
}

std::vector<PortRef> PortsWithTooManyKeys(const PartitionPlan& plan, const SimSubnet& subnet) {
  std::vector<PortRef> ports;
  for (NodeIndex index = 0; index < subnet.node_count() && !subnet.IsStandIn(index); ++index) {
    const NodeState& node = subnet.node(index);
    const size_t capacity = node.info.Get(NodeInfo::kPartitionCap);
    if (plan.partitions.size() <= capacity) continue;
    for (PortNumber number = 0; number <= node.port_count(); ++number) {
      const PortRef port{index, number};
      const bool is_in_use = node.is_switch() ? number == 0 : bool{subnet.PeerOf(port)};
      if (is_in_use && KeysOf(plan, subnet, port, /*is_manager=*/false).size() > capacity)
        ports.push_back(port);
    }
  }
  return ports;
}

}  // namespace madrigal::internal
