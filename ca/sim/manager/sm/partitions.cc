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

// The default partition comes first, unless a rule puts another there.
std::vector<uint16_t> KeysOf(const PartitionPlan& plan, NodeType type, Guid guid, bool is_manager) {
  std::vector<uint16_t> keys;
  bool has_chosen_first = false;
  for (const auto& [number, partition] : plan.partitions) {
    const std::optional<PartitionRule> rule = RuleFor(partition, type, guid, is_manager);
    if (!rule) continue;
    const bool is_default = number == kDefaultPartition;
    // Otherwise nobody could reach the SA.
    const bool is_full = rule->is_full || (is_default && is_manager);
    const bool is_first = !has_chosen_first && (rule->comes_first || is_default);
    keys.insert(is_first ? keys.begin() : keys.end(), is_full ? AsFullMember(number) : number);
    has_chosen_first = has_chosen_first || is_first;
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
  NodeState& node = subnet.node(end_port.node);
  node.SetPKeys(end_port.port, KeysOf(plan, node.info.Get(NodeInfo::kNodeType),
                                      subnet.port(end_port).guid, is_manager));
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

}  // namespace madrigal::internal
