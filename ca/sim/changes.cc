#include "madrigal/ca/sim/changes.h"

#include "madrigal/al/base/status.h"
#include "madrigal/ca/sim/counter_changes.h"

namespace madrigal::internal {
namespace {

using Kind = FabricChange::Kind;

class LocalTarget : public SimulationTarget {
 public:
  explicit LocalTarget(std::shared_ptr<EmbeddedFabric> fabric) : fabric_(std::move(fabric)) {}

  absl::Status Apply(const FabricChange& change) override {
    if (fabric_->event_loop().forked()) return EventLoop::ForkedError();
    const EventLoop::Guard guard(fabric_->event_loop());
    RETURN_IF_ERROR(CheckPercent(change.percent));
    RETURN_IF_ERROR(CheckPercent(change.wait_percent));
    switch (change.kind) {
      case Kind::kFaults:
        RETURN_IF_ERROR(CheckFaults(change.faults));
        nodes().network().set_faults(change.faults);
        return absl::OkStatus();
      case Kind::kStopManager:
        fabric_->StopManager();
        return absl::OkStatus();
      case Kind::kLinkUp:
      case Kind::kLinkWidth:
      case Kind::kLinkSpeed:
      case Kind::kLinkLoss:
      case Kind::kLinkLoad:
      case Kind::kLinkStalled:
      case Kind::kRemoveCable:
        return ChangeLink(change);
      case Kind::kConnectCable:
      case Kind::kMoveCable:
        return Recable(change);
      case Kind::kAdapterPresent:
      case Kind::kMoveManager:
      case Kind::kLid:
      case Kind::kGuid:
        return ChangeNode(change);
      case Kind::kSilent:
      case Kind::kAttributeLoss:
      case Kind::kAddQuirk:
      case Kind::kRemoveQuirk:
        return ChangeAgents(change);
      case Kind::kAddToCounter:
      case Kind::kSetCounter: {
        ASSIGN_OR_RETURN(const PortRef port, FindPort(change.node, change.port));
        return ChangeCounter(nodes(), port, change);
      }
    }
    return Error(Code::kUnimplemented, "this version knows no change of kind {}", Raw(change.kind));
  }

  absl::StatusOr<SimFaults> QueryFaults() override {
    if (fabric_->event_loop().forked()) return EventLoop::ForkedError();
    const EventLoop::Guard guard(fabric_->event_loop());
    return nodes().network().faults();
  }

 private:
  Nodes& nodes() const { return fabric_->nodes(); }
  SimSubnet& subnet() const { return nodes().subnet(); }

  std::string Describe(PortRef port) const {
    return fmt::format("port {} of {}", port.port, subnet().Describe(port.node));
  }

  absl::StatusOr<PortRef> FindPort(std::string_view node, PortNumber number) const {
    ASSIGN_OR_RETURN(const PortRef attachment, fabric_->FindAttachment(node));
    if (number >= 1 && number <= subnet().node(attachment.node).port_count())
      return PortRef{attachment.node, number};
    return Error(Code::kNotFound, "{} has no port {}", subnet().Describe(attachment.node), number);
  }

  absl::StatusOr<PortRef> FindCabledPort(std::string_view node, PortNumber number) const {
    ASSIGN_OR_RETURN(const PortRef end, FindPort(node, number));
    if (subnet().PeerOf(end)) return end;
    return Error(Code::kNotFound, "{} has no cable; connect one first", Describe(end));
  }

  absl::StatusOr<PortRef> FindFreePort(std::string_view node, PortNumber number) const {
    ASSIGN_OR_RETURN(const PortRef port, FindPort(node, number));
    const PortRef peer = subnet().PeerOf(port);
    if (!peer) return port;
    return Error(Code::kFailedPrecondition, "{} has a cable to {}; remove that first",
                 Describe(port), Describe(peer));
  }

  absl::Status ChangeLink(const FabricChange& change) const {
    ASSIGN_OR_RETURN(const PortRef end, FindCabledPort(change.node, change.port));
    CableConditions& conditions = nodes().network().cables();
    if (change.kind == Kind::kLinkWidth || change.kind == Kind::kLinkSpeed)
      return LimitRate(end, change);
    if (change.kind == Kind::kLinkUp) nodes().cabling().SetPlugged(end, change.value != 0);
    if (change.kind == Kind::kRemoveCable) nodes().cabling().Remove(end);
    if (change.kind == Kind::kLinkLoss) conditions.SetLoss(end, change.percent);
    if (change.kind == Kind::kLinkStalled) conditions.SetStalled(end, change.value != 0);
    if (change.kind == Kind::kLinkLoad)
      conditions.SetLoad(end, {change.percent, change.wait_percent});
    return absl::OkStatus();
  }

  absl::Status LimitRate(PortRef end, const FabricChange& change) const {
    LinkRate rate = subnet().CableRateOf(end);
    if (change.kind == Kind::kLinkWidth) rate.width = static_cast<LinkWidth>(change.value);
    if (change.kind == Kind::kLinkSpeed) rate.speed = static_cast<LinkSpeed>(change.value);
    RETURN_IF_ERROR(subnet().SetCableRate(end, rate));
    nodes().cabling().Retrain(end);
    return absl::OkStatus();
  }

  absl::Status Recable(const FabricChange& change) const {
    const bool moves = change.kind == Kind::kMoveCable;
    ASSIGN_OR_RETURN(const PortRef one, moves ? FindCabledPort(change.node, change.port)
                                              : FindFreePort(change.node, change.port));
    ASSIGN_OR_RETURN(const PortRef other, FindFreePort(change.other_node, change.other_port));
    if (one == other) return absl::InvalidArgumentError("a cable needs two ports");
    if (moves) {
      nodes().cabling().Move(one, other);
    } else {
      nodes().cabling().Connect(one, other);
    }
    return absl::OkStatus();
  }

  absl::Status ChangeNode(const FabricChange& change) const {
    ASSIGN_OR_RETURN(const PortRef attachment, fabric_->FindAttachment(change.node));
    if (change.kind == Kind::kAdapterPresent)
      return fabric_->SetAdapterPresent(attachment.node, change.value != 0);
    if (change.kind == Kind::kMoveManager) {
      if (nodes().IsRemoved(attachment.node))
        return absl::FailedPreconditionError("that node's adapter has been removed");
      return fabric_->StartManager(attachment);
    }
    if (change.kind == Kind::kGuid) {
      if (change.value == 0) return absl::InvalidArgumentError("a GUID cannot be 0");
      subnet().SetGuid(attachment.node, Guid{change.value});
      fabric_->SweepSoon();
    } else if (change.value <= Raw(kLastUnicastLid)) {
      subnet().port(attachment).info.Set(PortInfo::kLid, static_cast<Lid>(change.value));
    } else {
      return Error(Code::kInvalidArgument, "a port's LID is at most {}, not {}",
                   Raw(kLastUnicastLid), change.value);
    }
    nodes().Notify(attachment, DeviceEvent::kPortChanged);
    return absl::OkStatus();
  }

  absl::Status ChangeAgents(const FabricChange& change) const {
    ASSIGN_OR_RETURN(const PortRef attachment, fabric_->FindAttachment(change.node));
    AgentFaults& faults = nodes().agent_faults();
    if (change.kind == Kind::kSilent) {
      faults.SetSilent(attachment.node, change.value != 0);
    } else if (change.kind == Kind::kAttributeLoss) {
      const auto given = static_cast<ManagementClass>(change.value >> 16);
      faults.SetLoss(attachment.node,
                     {IsSmpClass(given) ? ManagementClass::kSubnetLidRouted : given,
                      static_cast<AttributeId>(change.value)},
                     change.percent);
    } else if (change.value <= Raw(AgentQuirk::kCountsLikeConnectX7)) {
      faults.SetQuirk(attachment.node, static_cast<AgentQuirk>(change.value),
                      change.kind == Kind::kAddQuirk);
    } else {
      return Error(Code::kUnimplemented, "this version knows no quirk {}", change.value);
    }
    return absl::OkStatus();
  }

  const std::shared_ptr<EmbeddedFabric> fabric_;
};

}  // namespace

std::shared_ptr<SimulationTarget> MakeLocalTarget(std::shared_ptr<EmbeddedFabric> fabric) {
  return std::make_shared<LocalTarget>(std::move(fabric));
}

}  // namespace madrigal::internal
