#include "madrigal/ca/sim/manager/sm/subnet_manager.h"

#include <set>

#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/sim/manager/sm/reach.h"
#include "madrigal/ca/sim/manager/sm/routing.h"

namespace madrigal::internal {
namespace {

constexpr uint8_t kSubnetTimeout = 18;  // About a second, which is OpenSM's default.

}  // namespace

std::vector<PortRef> SubnetManager::Sweep(PortRef home) {
  TRACE_CALL(kSmi);
  std::vector<PortRef> managed = ReachableEndPorts(subnet_, home);
  for (const PortRef ref : managed) {
    const uint8_t lmc = subnet_.topology().nodes()[ref.node].ports[ref.port].lmc;
    subnet_.port(ref)
        .info.Set(PortInfo::kLid, lids_.Assign(ref, lmc).value_or(Lid{0}))
        .Set(PortInfo::kLmc, lmc);
  }
  RouteShortestPaths(subnet_, managed);
  std::erase_if(managed, [&](PortRef ref) { return subnet_.port(ref).lid() == Lid{0}; });
  for (const PortRef ref : managed) Activate(ref, subnet_.port(home).lid());
  PortInfo& own = subnet_.port(home).info;
  own.Set(PortInfo::kCapabilityMask, own.Get(PortInfo::kCapabilityMask) | PortInfo::kIsSm);
  return managed;
}

void SubnetManager::Activate(PortRef end_port, Lid sm_lid) {
  NodeState& node = subnet_.node(end_port.node);
  subnet_.port(end_port)
      .info.Set(PortInfo::kSmLid, sm_lid)
      .Set(PortInfo::kSubnetTimeout, kSubnetTimeout)
      .Set(PortInfo::kState, PortState::kActive);
  if (!node.is_switch()) return;
  node.switch_info.Set(SwitchInfo::kPortStateChange, false);
  for (PortData& port : node.ports) {
    if (port.link_up()) port.info.Set(PortInfo::kState, PortState::kActive);
  }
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
