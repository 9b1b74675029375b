#include "madrigal/tools/cli/explain.h"

#include "madrigal/al/internal/status.h"
#include "madrigal/al/internal/text.h"
#include "madrigal/ca/internal/choose_port.h"
#include "madrigal/smi/subnet/topology.h"

namespace madrigal::cli {

using namespace internal;

namespace {

// Walks by directed route, which works whatever the forwarding tables say. An error is the finding.
class Walk {
 public:
  explicit Walk(SmpClient smp) : smp_(std::move(smp)) {}

  absl::Status Follow(const Route& route) {
    RETURN_IF_ERROR(Arrive());
    if (route.lid) RETURN_IF_ERROR(FollowLid(*route.lid));
    for (const PortNumber port : route.path.value_or(std::vector<PortNumber>()))
      RETURN_IF_ERROR(Leave(port));
    return absl::OkStatus();
  }

  const std::string& name() const { return name_; }

 private:
  template <typename... Values>
  static absl::Status Finding(fmt::format_string<Values...> format, Values&&... values) {
    return Error(Code::kUnavailable, format, std::forward<Values>(values)...);
  }

  Route here() const { return Route::Directed(path_); }
  bool at_switch() const { return info_.Get(NodeInfo::kNodeType) == NodeType::kSwitch; }

  absl::Status Arrive() {
    const absl::StatusOr<NodeInfo> info = smp_.Get<NodeInfo>(here());
    if (!info.ok()) {
      const std::string who =
          path_.empty() ? "the local port"
                        : fmt::format("the node beyond port {} of {}", path_.back(), name_);
      return Finding(
          "{} does not answer: it is hung, the link loses packets, or it wants an M_Key (-y)", who);
    }
    info_ = *info;
    const NodeDescription description =
        smp_.Get<NodeDescription>(here()).value_or(NodeDescription());
    name_ = DescribeNode(description.Get(NodeDescription::kText), info_.Get(NodeInfo::kNodeGuid));
    return absl::OkStatus();
  }

  absl::Status Leave(PortNumber port) {
    if (!path_.empty() && !at_switch())
      return Finding("the route goes on through {}, which is not a switch", name_);
    if (port == 0 || port > info_.Get(NodeInfo::kPortCount)) {
      return Finding("the route leaves {} by port {}, but its ports are 1 to {}", name_, port,
                     info_.Get(NodeInfo::kPortCount));
    }
    ASSIGN_OR_RETURN(const PortInfo link, smp_.Get<PortInfo>(here(), port));
    if (link.Get(PortInfo::kState) == PortState::kDown)
      return Finding("the route leaves {} by port {}, which is down", name_, port);
    path_.push_back(port);
    return Arrive();
  }

  absl::Status FollowLid(Lid lid) {
    while (path_.size() < DirectedHeader::kHopsMax) {
      ASSIGN_OR_RETURN(const PortInfo own, smp_.Get<PortInfo>(here()));
      if (InLidRange(lid, own.Get(PortInfo::kLid), own.Get(PortInfo::kLmc)))
        return absl::OkStatus();
      if (!at_switch() && !path_.empty()) {
        return Finding("the switches send LID {} to {}, whose LID is {}", Raw(lid), name_,
                       Raw(own.Get(PortInfo::kLid)));
      }
      ASSIGN_OR_RETURN(const PortNumber port,
                       at_switch() ? OutputPortFor(lid) : info_.Get(NodeInfo::kLocalPort));
      RETURN_IF_ERROR(Leave(port));
    }
    return Finding("the forwarding tables send LID {} in a loop through {}", Raw(lid), name_);
  }

  absl::StatusOr<PortNumber> OutputPortFor(Lid lid) const {
    ASSIGN_OR_RETURN(const SwitchInfo info, smp_.Get<SwitchInfo>(here()));
    if (lid <= info.Get(SwitchInfo::kLinearFdbTop)) {
      ASSIGN_OR_RETURN(const auto table, smp_.Get<LinearForwardingTable>(here(), Raw(lid) / 64U));
      if (table.At(Raw(lid)) != LinearForwardingTable::kNoRoute) return table.At(Raw(lid));
    }
    return Finding("{} has no route to LID {}, so probably no port has that LID", name_, Raw(lid));
  }

  const SmpClient smp_;
  std::vector<PortNumber> path_;
  NodeInfo info_;
  std::string name_;
};

absl::Status WithCause(const absl::Status& error, std::string_view cause) {
  return Error(error.code(), "{}\n  cause: {}", Message(error), cause);
}

absl::Status FindCause(const StockSession& session, const Route& route) {
  ASSIGN_OR_RETURN(const PortAttributes local, session.port.Query());
  // A directed route needs a link, but no manager.
  if (route.lid || local.state == PortState::kDown)
    RETURN_IF_ERROR(CheckPortHealth(session.port.ca_name(), local));
  ASSIGN_OR_RETURN(SmpClient smp, session.port.OpenSmpClient(session.smp_options));
  Walk walk(std::move(smp));
  RETURN_IF_ERROR(walk.Follow(route));
  return Error(
      Code::kUnavailable,
      "the route leads to {}, which does answer NodeInfo by plain directed route: it drops this "
      "request, packets are being lost, or the way back is broken",
      walk.name());
}

}  // namespace

absl::Status Explained(const absl::Status& error, const StockSession& session, const Route& route) {
  if (!absl::IsDeadlineExceeded(error)) return error;
  return WithCause(error, Message(FindCause(session, route)));
}

absl::Status ExplainedSa(const absl::Status& error, const StockSession& session) {
  if (!absl::IsDeadlineExceeded(error) && !absl::IsUnavailable(error)) return error;
  ASSIGN_OR_RETURN(const PortAttributes local, session.port.Query());
  if (const absl::Status health = CheckPortHealth(session.port.ca_name(), local); !health.ok())
    return WithCause(error, Message(health));
  if (absl::IsUnavailable(error)) return error;
  const Lid sm_lid = session.sa_options.sa_address.value_or(Address{.lid = local.sm_lid}).lid;
  ASSIGN_OR_RETURN(const SmpClient smp, session.port.OpenSmpClient(session.smp_options));
  if (smp.Get<SmInfo>(sm_lid).ok()) {
    return WithCause(error,
                     "the manager there is alive; it ignores a wrong SM_Key, and every query while "
                     "it is overloaded or not yet master");
  }
  return smp.Get<NodeInfo>(sm_lid).ok()
             ? WithCause(
                   error,
                   "the node there answers, but no subnet manager runs on it; start one (opensm)")
             : Explained(error, session, sm_lid);
}

}  // namespace madrigal::cli
