#include "madrigal/ca/sim/model/restore.h"

#include "madrigal/al/base/status.h"
#include "madrigal/ca/sim/model/power_on.h"

namespace madrigal::internal {
namespace {

bool IsUnreadRoute(const Unread& unread) {
  return unread.attribute == ClassAttribute::Of<LinearForwardingTable>();
}

// Returns the port that faces the gap.
absl::StatusOr<PortRef> AddStandIn(const SubnetGap& gap, SubnetMapBuilder& topology) {
  const PortRef original =
      gap.kind == SubnetGap::Kind::kDuplicateGuid ? topology.FindByGuid(gap.far_guid) : PortRef();
  SubnetNode node = original ? topology.nodes()[original.node] : SubnetNode();
  const PortNumber number = std::max<PortNumber>(gap.far_port, 1);
  const size_t port_count = std::max<size_t>(node.ports.size(), number + 1U) - 1;
  const Guid port_guid = original ? topology.port(original).guid : Guid{};
  node.ports.clear();
  node.description = original ? gap.detail.substr(0, NodeDescription::kSize) : "";
  ASSIGN_OR_RETURN(const NodeIndex index, topology.AddNode(std::move(node), port_count));
  topology.port({index, topology.node(index).is_switch() ? PortNumber{0} : number}).guid =
      port_guid;
  return PortRef{index, number};
}

// A link that runs below its best has ends that support more than the topology's rate.
void SupportBestRates(const SubnetNode& described, const NodeSnapshot& saved, NodeState& node) {
  if (std::ranges::none_of(saved.ports,
                           [](const auto& port) { return port.best_rate.has_value(); }))
    return;
  SubnetNode at_best = described;
  for (size_t number = 0; number < saved.ports.size(); ++number) {
    if (saved.ports[number].best_rate) at_best.ports[number].rate = saved.ports[number].best_rate;
  }
  node = PowerOn(at_best);
  for (size_t number = 1; number < described.ports.size(); ++number) {
    if (described.ports[number].peer)
      BringLinkUp(node.ports[number], BestRateOf(described.ports[number]));
  }
}

// From a listing of links, which has no PortInfo.
void RestoreListedPort(const SubnetPort& described, const PortSnapshot& saved, PortInfo& info) {
  info.Set(PortInfo::kLid, described.lid).Set(PortInfo::kLmc, described.lmc);
  if (saved.mtu) info.Set(PortInfo::kNeighborMtu, *saved.mtu);
  if (info.Get(PortInfo::kState) != PortState::kDown) {
    info.Set(PortInfo::kState, saved.state.value_or(PortState::kActive));
  } else if (saved.physical_state) {
    info.Set(PortInfo::kPhysicalState, *saved.physical_state);
  }
}

void RestorePort(const SubnetPort& described, const PortSnapshot& saved, PortData& port) {
  if (described.info) {
    port.info = *described.info;
    port.fdr10_supported = port.fdr10_enabled = described.supports_fdr10;
    port.fdr10_active = described.rate && described.rate->speed == LinkSpeed::kFdr10;
  } else {
    RestoreListedPort(described, saved, port.info);
  }
  // The file's cables were crossed, whatever their ports said a moment later.
  if (described.peer) port.info.Set(PortInfo::kPhysicalState, PhysicalState::kLinkUp);
  if (saved.counters) port.Counters().Set(*saved.counters);
  if (saved.extended_counters) port.Counters().Set(*saved.extended_counters);
  if (saved.receive_details) port.Counters().receive_details = *saved.receive_details;
  if (saved.discard_details) port.Counters().discard_details = *saved.discard_details;
}

void RestoreBlock(const BlockKey& key, const Block& block, NodeState& node) {
  if (key.port >= node.ports.size() || key.attribute == GuidInfo::kId) return;
  node.WriteBlock(key, block);
  if (key.attribute != MlnxExtPortInfo::kId) return;
  const uint8_t enabled = MlnxExtPortInfo::FromBytes(block).Get(MlnxExtPortInfo::kLinkSpeedEnabled);
  node.ports[key.port].fdr10_enabled = (enabled & MlnxExtPortInfo::kFdr10) != 0;
}

void RestoreNode(const SubnetNode& described, const NodeSnapshot& saved, NodeState& node) {
  SupportBestRates(described, saved, node);
  if (saved.info) {
    node.info.Set(NodeInfo::kRevision, saved.info->Get(NodeInfo::kRevision));
    if (const uint16_t capacity = saved.info->Get(NodeInfo::kPartitionCap); capacity > 0)
      node.info.Set(NodeInfo::kPartitionCap, capacity);
  }
  node.switch_info =
      described.switch_info.value_or(node.switch_info.Set(SwitchInfo::kPortStateChange, false));
  for (size_t number = 0; number < saved.ports.size(); ++number)
    RestorePort(described.ports[number], saved.ports[number], node.ports[number]);
  node.usual_sl_to_vl = saved.usual_sl_to_vl.value_or(SlToVlTable());
  for (const auto& [key, block] : saved.blocks) RestoreBlock(key, block, node);
  node.performance_agent = saved.performance_agent;
  node.firmware = saved.firmware;
}

}  // namespace

NodeIndex AddStandIns(Snapshot& saved) {
  if (!saved.has_state()) return 0;
  SubnetMapBuilder& topology = saved.topology;
  topology.set_origin(topology.origin());
  NodeIndex count = 0;
  for (const SubnetGap& gap : topology.map().gaps) {
    if (gap.kind == SubnetGap::Kind::kMissingAttribute || gap.port.port == 0 ||
        topology.port(gap.port).peer)
      continue;
    const absl::StatusOr<PortRef> far = AddStandIn(gap, topology);
    if (!far.ok()) break;
    topology.Connect(gap.port, *far, topology.port(gap.port).rate);
    ++count;
  }
  saved.MatchTopology();
  return count;
}

void RestoreNodes(const Snapshot& saved, SimSubnet& subnet) {
  for (NodeIndex index = 0; index < saved.nodes.size(); ++index)
    RestoreNode(subnet.topology().nodes()[index], saved.nodes[index], subnet.node(index));
}

bool HasEveryRoute(const Snapshot& saved, const SimSubnet& subnet) {
  for (NodeIndex index = 0; index < saved.nodes.size() && !subnet.IsStandIn(index); ++index) {
    const NodeSnapshot& node = saved.nodes[index];
    if (subnet.node(index).is_switch() &&
        (!node.linear_forwarding || std::ranges::any_of(node.unread, IsUnreadRoute)))
      return false;
  }
  return true;
}

void RestoreRoutes(Snapshot& saved, SimSubnet& subnet) {
  constexpr size_t kBlockSize = LinearForwardingTable::kEntryCount;
  for (NodeIndex index = 0; index < saved.nodes.size(); ++index) {
    std::optional<std::vector<PortNumber>>& table = saved.nodes[index].linear_forwarding;
    if (!table) continue;
    NodeState& node = subnet.node(index);
    for (const Unread& unread : saved.nodes[index].unread) {
      if (!IsUnreadRoute(unread) || !unread.selector) continue;
      const size_t first = *unread.selector * kBlockSize;
      for (size_t lid = first; lid < std::min(first + kBlockSize, table->size()); ++lid)
        (*table)[lid] = node.OutputPortFor(static_cast<Lid>(lid));
    }
    node.linear_forwarding = *std::move(table);
    node.switch_info = subnet.topology().nodes()[index].switch_info.value_or(node.switch_info);
  }
}

}  // namespace madrigal::internal
