#include "madrigal/ca/simulation.h"

#include "madrigal/ca/encoding/fabric_change.h"

namespace madrigal {

using Kind = internal::FabricChange::Kind;

absl::Status Simulation::SetFaults(const SimFaults& faults) const {
  return target_->Apply({.kind = Kind::kFaults, .faults = faults});
}

absl::StatusOr<SimFaults> Simulation::QueryFaults() const { return target_->QueryFaults(); }

absl::Status Simulation::SetLinkUp(std::string_view node, PortNumber port, bool up) const {
  return target_->Apply({Kind::kLinkUp, std::string(node), port, up});
}

absl::Status Simulation::SetLinkWidth(std::string_view node, PortNumber port,
                                      LinkWidth width) const {
  return target_->Apply({Kind::kLinkWidth, std::string(node), port, Raw(width)});
}

absl::Status Simulation::SetLinkSpeed(std::string_view node, PortNumber port,
                                      LinkSpeed speed) const {
  return target_->Apply({Kind::kLinkSpeed, std::string(node), port, Raw(speed)});
}

absl::Status Simulation::SetAdapterPresent(std::string_view node, bool present) const {
  return target_->Apply({Kind::kAdapterPresent, std::string(node), 0, present});
}

absl::Status Simulation::SetSilent(std::string_view node, bool silent) const {
  return target_->Apply({Kind::kSilent, std::string(node), 0, silent});
}

absl::Status Simulation::MoveManager(std::string_view node) const {
  return target_->Apply({Kind::kMoveManager, std::string(node)});
}

absl::Status Simulation::StopManager() const { return target_->Apply({Kind::kStopManager}); }

absl::Status Simulation::AddToCounter(std::string_view node, PortNumber port,
                                      const Field<PortCountersExtended, uint64_t>& counter,
                                      uint64_t amount) const {
  return target_->Apply(
      {Kind::kAddToCounter, std::string(node), port, amount, std::string(counter.name)});
}

}  // namespace madrigal
