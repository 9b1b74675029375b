#include "madrigal/ca/sim/manager/sm/subnet_manager.h"

#include <set>

#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/ca/sim/manager/sm/reach.h"

namespace madrigal::internal {
namespace {

constexpr uint8_t kSubnetTimeout = 18;  // About a second, which is OpenSM's default.

}  // namespace

// Links may change between the steps. Another sweep then follows.
Steps SubnetManager::Sweep(PortRef home, std::vector<PortRef>& managed) {
  managed = ReachableEndPorts(subnet_, home);
  co_yield 8 * managed.size();
  for (const PortRef ref : managed) co_yield AssignLid(ref);
  RoutingGraph graph(subnet_, managed);
  co_yield graph.TakeCost();
  co_yield router_.Route(graph);
  std::erase_if(managed, [&](PortRef ref) { return subnet_.port(ref).lid() == Lid{0}; });
  for (const PortRef ref : managed) co_yield Activate(ref, home);
}

size_t SubnetManager::AssignLid(PortRef end_port) {
  const uint8_t lmc = subnet_.topology().map().port(end_port).lmc;
  subnet_.port(end_port)
      .info.Set(PortInfo::kLid, lids_.Assign(end_port, lmc).value_or(Lid{0}))
      .Set(PortInfo::kLmc, lmc);
  return 8;
}

size_t SubnetManager::Activate(PortRef end_port, PortRef home) {
  NodeState& node = subnet_.node(end_port.node);
  PortData& own = subnet_.port(end_port);
  if (partitions_) {
    ApplyPartitions(*partitions_, subnet_, end_port, end_port == home);
  } else if (own.state() != PortState::kActive) {
    GuardWithOwnKeys(subnet_, end_port);
  }
  own.info.Set(PortInfo::kSmLid, subnet_.port(home).lid());
  if (own.info.Get(PortInfo::kSubnetTimeout) == 0)
    own.info.Set(PortInfo::kSubnetTimeout, kSubnetTimeout);
  if (node.is_switch()) {
    node.switch_info.Set(SwitchInfo::kPortStateChange, false);
    UnguardNewTrunks(subnet_, end_port.node);
  }
  const std::span<PortData> ports = node.is_switch() ? std::span(node.ports) : std::span(&own, 1);
  for (PortData& port : ports) {
    if (port.link_up()) port.info.Set(PortInfo::kState, PortState::kActive);
  }
  return 4 * ports.size() + (partitions_ ? 100 + 4 * partitions_->partitions.size() : 0);
}

std::vector<PortRef> SubnetManager::PortsWithLids(PortRef start) const {
  std::vector<PortRef> ports = ReachableEndPorts(subnet_, start);
  std::erase_if(ports, [&](PortRef ref) { return !IsUnicast(subnet_.port(ref).lid()); });
  return ports;
}

void SubnetManager::MakeUpRoutes(PortRef start) {
  RoutingGraph graph(subnet_, ReachableEndPorts(subnet_, start), PortState::kActive);
  RouteShortestPaths(subnet_, graph).RunToEnd();
}

// A spare trunk that waits in Init is no reason for a new plan when it comes up. One that is the
// only way to a switch is, since the tables then have no routes to that switch or from it.
void SubnetManager::AdoptRoutes(PortRef start) {
  const std::vector<PortRef> ports = ReachableEndPorts(subnet_, start);
  RoutingGraph active(subnet_, ports, PortState::kActive);
  const size_t count = active.switches().size();
  if (count > 0 &&
      std::ranges::count(std::span(active.DistancesTo(0), count), RoutingGraph::kUnreachable) > 0)
    return router_.Adopt(active);
  router_.Adopt(RoutingGraph(subnet_, ports));
}

std::vector<std::string> SubnetManager::PartitionWarnings() const {
  if (!partitions_) return {};
  std::set<Guid> unknown;
  for (const auto& [number, partition] : partitions_->partitions) {
    for (const auto& [guid, rule] : partition.by_guid) unknown.insert(guid);
  }
  for (const SubnetNode& node : subnet_.topology().nodes()) {
    for (const SubnetPort& port : node.ports) unknown.erase(port.guid);
  }
  std::vector<std::string> warnings = partitions_->warnings;
  if (const std::vector<PortRef> ports = PortsWithTooManyKeys(*partitions_, subnet_);
      !ports.empty()) {
    warnings.push_back(fmt::format(
        "{} room for all the partitions given, and the highest keys are left out; the first is {}",
        Counted(ports.size(), "port does not have", "ports do not have"),
        subnet_.Describe(ports[0].node)));
  }
  if (!unknown.empty()) {
    warnings.push_back(fmt::format("the partitions name {} that no port has; the first is {}",
                                   Counted(unknown.size(), "GUID", "GUIDs"),
                                   ToString(*unknown.begin())));
  }
  return warnings;
}

std::vector<std::string> SubnetManager::Warnings(const std::vector<PortRef>& managed) const {
  std::vector<std::string> warnings;
  if (const std::vector<PortRef>& refused = lids_.refused(); !refused.empty()) {
    warnings.push_back(fmt::format(
        "{} a LID that is taken, out of range or not aligned to its LMC, and gets another; the "
        "first is {}",
        Counted(refused.size(), "port has", "ports each have"), subnet_.Describe(refused[0].node)));
  }
  std::set<NodeIndex> unmanaged;
  for (NodeIndex index = 0; index < subnet_.node_count(); ++index) {
    const NodeState& node = subnet_.node(index);
    const auto waits = [](const PortData& port) { return port.state() == PortState::kInit; };
    if (node.is_switch() ? node.ports[0].lid() == Lid{0} : std::ranges::any_of(node.ports, waits))
      unmanaged.insert(index);
    const bool lone = std::ranges::none_of(node.ports, &PortData::link_up);
    if (lone && !managed.empty()) unmanaged.insert(index);
  }
  if (!unmanaged.empty()) {
    warnings.push_back(fmt::format(
        "{} no LID, being out of the manager's reach or past the subnet's last LID; the first is "
        "{}",
        Counted(unmanaged.size(), "node gets", "nodes get"), subnet_.Describe(*unmanaged.begin())));
  }
  return warnings;
}

}  // namespace madrigal::internal
