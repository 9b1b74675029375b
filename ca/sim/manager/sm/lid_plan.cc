#include "madrigal/ca/sim/manager/sm/lid_plan.h"

namespace madrigal::internal {

LidPlan::LidPlan(const SubnetMapBuilder& topology) : owners_(Raw(kFirstMulticastLid)) {
  for (size_t lmc = 0; lmc < next_candidate_.size(); ++lmc) next_candidate_[lmc] = size_t{1} << lmc;
  for (NodeIndex index = 0; index < topology.nodes().size(); ++index) {
    const std::vector<SubnetPort>& ports = topology.nodes()[index].ports;
    for (size_t number = 0; number < ports.size(); ++number) {
      const PortRef ref{index, static_cast<PortNumber>(number)};
      const SubnetPort& port = ports[number];
      // A port that no manager has reached shows 0 or 65535, neither of which is a mistake.
      const bool stated = port.lid != Lid{0} && port.lid != kPermissiveLid;
      if (stated && !Reserve(ref, Raw(port.lid), port.lmc)) refused_.push_back(ref);
    }
  }
}

std::optional<Lid> LidPlan::Assign(PortRef port, uint8_t lmc) {
  for (size_t& next = next_candidate_[lmc]; !assigned_.contains(port); next += size_t{1} << lmc) {
    if (next >= owners_.size()) return std::nullopt;
    Reserve(port, next, lmc);
  }
  return assigned_[port];
}

bool LidPlan::Reserve(PortRef port, size_t first, uint8_t lmc) {
  const size_t count = size_t{1} << lmc;
  if (first % count != 0 || first + count > owners_.size()) return false;
  const auto range = std::span(owners_).subspan(first, count);
  if (std::ranges::any_of(range, [](PortRef owner) { return static_cast<bool>(owner); }))
    return false;
  std::ranges::fill(range, port);
  assigned_[port] = Lid{static_cast<uint16_t>(first)};
  return true;
}

}  // namespace madrigal::internal
