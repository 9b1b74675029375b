#include "madrigal/ca/sim/changes.h"

#include "madrigal/al/base/text.h"

namespace madrigal::internal {
namespace {

using Kind = FabricChange::Kind;

class LocalTarget : public SimulationTarget {
 public:
  explicit LocalTarget(std::shared_ptr<EmbeddedFabric> fabric) : fabric_(std::move(fabric)) {}

  absl::Status Apply(const FabricChange& change) override {
    if (fabric_->event_loop().forked()) return EventLoop::ForkedError();
    const EventLoop::Guard guard(fabric_->event_loop());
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
        return ChangeLink(change);
      case Kind::kAdapterPresent:
      case Kind::kSilent:
      case Kind::kMoveManager:
        return ChangeNode(change);
      case Kind::kAddToCounter:
        return AddToCounter(change);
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

  absl::StatusOr<PortRef> FindPort(const FabricChange& change) const {
    ASSIGN_OR_RETURN(const PortRef attachment, fabric_->FindAttachment(change.node));
    if (change.port >= 1 && change.port <= subnet().node(attachment.node).port_count())
      return PortRef{attachment.node, change.port};
    return Error(Code::kNotFound, "{} has no port {}", subnet().Describe(attachment.node),
                 change.port);
  }

  absl::Status ChangeLink(const FabricChange& change) const {
    ASSIGN_OR_RETURN(const PortRef end, FindPort(change));
    if (!subnet().PeerOf(end))
      return Error(Code::kNotFound, "port {} of {} has no cable", end.port,
                   subnet().Describe(end.node));
    if (change.kind == Kind::kLinkUp) {
      nodes().SetCablePlugged(end, change.value != 0);
      return absl::OkStatus();
    }
    LinkRate rate = subnet().CableRateOf(end);
    if (change.kind == Kind::kLinkWidth) rate.width = static_cast<LinkWidth>(change.value);
    if (change.kind == Kind::kLinkSpeed) rate.speed = static_cast<LinkSpeed>(change.value);
    RETURN_IF_ERROR(subnet().SetCableRate(end, rate));
    nodes().Retrain(end);
    return absl::OkStatus();
  }

  absl::Status ChangeNode(const FabricChange& change) const {
    ASSIGN_OR_RETURN(const PortRef attachment, fabric_->FindAttachment(change.node));
    const bool on = change.value != 0;
    if (change.kind == Kind::kMoveManager) {
      if (nodes().IsRemoved(attachment.node))
        return absl::FailedPreconditionError("that node's adapter has been removed");
      return fabric_->StartManager(attachment);
    }
    if (change.kind == Kind::kAdapterPresent)
      return fabric_->SetAdapterPresent(attachment.node, on);
    nodes().SetSilent(attachment.node, on);
    return absl::OkStatus();
  }

  absl::Status AddToCounter(const FabricChange& change) const {
    ASSIGN_OR_RETURN(const PortRef end, FindPort(change));
    std::vector<std::string> names;
    for (const FieldInfo& field : PortCountersExtended::kFields) {
      if (field.width != 64 || field.format == FieldFormat::kReserved) continue;
      if (EqualsIgnoringCase(field.name, change.counter) ||
          EqualsIgnoringCase(field.label, change.counter)) {
        subnet().port(end).Counters().Add({field.name, field.label, field.bit, field.width},
                                          change.value);
        return absl::OkStatus();
      }
      names.emplace_back(field.name);
    }
    return Error(Code::kNotFound, "no counter is called {}; there are {}", Quoted(change.counter),
                 Join(names, ", "));
  }

  const std::shared_ptr<EmbeddedFabric> fabric_;
};

}  // namespace

std::shared_ptr<SimulationTarget> MakeLocalTarget(std::shared_ptr<EmbeddedFabric> fabric) {
  return std::make_shared<LocalTarget>(std::move(fabric));
}

}  // namespace madrigal::internal
