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

absl::Status Simulation::SetLinkLoss(std::string_view node, PortNumber port, double percent) const {
  return target_->Apply(
      {.kind = Kind::kLinkLoss, .node = std::string(node), .port = port, .percent = percent});
}

absl::Status Simulation::SetLinkLoad(std::string_view node, PortNumber port,
                                     const LinkLoad& load) const {
  return target_->Apply({.kind = Kind::kLinkLoad,
                         .node = std::string(node),
                         .port = port,
                         .percent = load.percent,
                         .wait_percent = load.wait_percent});
}

absl::Status Simulation::SetLinkStalled(std::string_view node, PortNumber port,
                                        bool stalled) const {
  return target_->Apply({Kind::kLinkStalled, std::string(node), port, stalled});
}

absl::Status Simulation::ConnectCable(std::string_view node, PortNumber port,
                                      std::string_view other_node, PortNumber other_port) const {
  return target_->Apply({.kind = Kind::kConnectCable,
                         .node = std::string(node),
                         .port = port,
                         .other_node = std::string(other_node),
                         .other_port = other_port});
}

absl::Status Simulation::MoveCable(std::string_view node, PortNumber port, std::string_view to_node,
                                   PortNumber to_port) const {
  return target_->Apply({.kind = Kind::kMoveCable,
                         .node = std::string(node),
                         .port = port,
                         .other_node = std::string(to_node),
                         .other_port = to_port});
}

absl::Status Simulation::RemoveCable(std::string_view node, PortNumber port) const {
  return target_->Apply({Kind::kRemoveCable, std::string(node), port});
}

absl::Status Simulation::SetLid(std::string_view node, Lid lid) const {
  return target_->Apply({Kind::kLid, std::string(node), 0, Raw(lid)});
}

absl::Status Simulation::SetGuid(std::string_view node, Guid guid) const {
  return target_->Apply({Kind::kGuid, std::string(node), 0, Raw(guid)});
}

absl::Status Simulation::SetAttributeLoss(std::string_view node, ManagementClass management_class,
                                          AttributeId attribute, double percent) const {
  return target_->Apply({.kind = Kind::kAttributeLoss,
                         .node = std::string(node),
                         .value = uint64_t{Raw(management_class)} << 16 | Raw(attribute),
                         .percent = percent});
}

absl::Status Simulation::SetAgentQuirk(std::string_view node, AgentQuirk quirk, bool on) const {
  return target_->Apply(
      {on ? Kind::kAddQuirk : Kind::kRemoveQuirk, std::string(node), 0, Raw(quirk)});
}

absl::Status Simulation::SetCounter(std::string_view node, PortNumber port,
                                    const FieldInfo& counter, uint64_t value) const {
  return target_->Apply(
      {Kind::kSetCounter, std::string(node), port, value, std::string(counter.name)});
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
