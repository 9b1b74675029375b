#include "madrigal/ca/simulation.h"

#include "madrigal/ca/sim/embedded_fabric.h"

namespace madrigal {

using namespace internal;

namespace {

absl::Status Locked(const EmbeddedFabric& fabric, absl::FunctionRef<absl::Status()> change) {
  if (fabric.event_loop().forked()) return EventLoop::ForkedError();
  const EventLoop::Guard guard(fabric.event_loop());
  return change();
}

absl::StatusOr<PortRef> FindPort(const EmbeddedFabric& fabric, std::string_view name,
                                 PortNumber port) {
  ASSIGN_OR_RETURN(const PortRef place, fabric.FindPlace(name));
  const Subnet& subnet = fabric.nodes().subnet();
  if (port >= 1 && port <= subnet.node(place.node).port_count()) return PortRef{place.node, port};
  return Error(Code::kNotFound, "{} has no port {}", subnet.Describe(place.node), port);
}

}  // namespace

absl::Status Simulation::SetFaults(const SimFaults& faults) const {
  RETURN_IF_ERROR(CheckFaults(faults));
  return Locked(*fabric_, [&] {
    fabric_->nodes().network().set_faults(faults);
    return absl::OkStatus();
  });
}

absl::Status Simulation::SetLinkUp(std::string_view node, PortNumber port, bool up) const {
  return Locked(*fabric_, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const PortRef end, FindPort(*fabric_, node, port));
    const Subnet& subnet = fabric_->nodes().subnet();
    if (!subnet.PeerOf(end))
      return Error(Code::kNotFound, "port {} of {} has no cable", port, subnet.Describe(end.node));
    fabric_->nodes().SetCablePlugged(end, up);
    return absl::OkStatus();
  });
}

absl::Status Simulation::SetAdapterPresent(std::string_view node, bool present) const {
  return Locked(*fabric_, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const PortRef place, fabric_->FindPlace(node));
    if (!present && place.node == fabric_->manager_home().node) fabric_->StopManager();
    fabric_->nodes().SetRemoved(place.node, !present);
    return absl::OkStatus();
  });
}

absl::Status Simulation::MoveManager(std::string_view node) const {
  return Locked(*fabric_, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const PortRef place, fabric_->FindPlace(node));
    if (fabric_->nodes().IsRemoved(place.node))
      return absl::FailedPreconditionError("that node's adapter has been removed");
    return fabric_->StartManager(place);
  });
}

absl::Status Simulation::StopManager() const {
  return Locked(*fabric_, [&] {
    fabric_->StopManager();
    return absl::OkStatus();
  });
}

absl::Status Simulation::AddToCounter(std::string_view node, PortNumber port,
                                      const Field<PortCountersExtended, uint64_t>& counter,
                                      uint64_t amount) const {
  return Locked(*fabric_, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const PortRef end, FindPort(*fabric_, node, port));
    fabric_->nodes().subnet().port(end).Counters().Add(counter, amount);
    return absl::OkStatus();
  });
}

}  // namespace madrigal
