#include "madrigal/tools/cli/ibportstate/ibportstate.h"

#include "madrigal/al/base/status.h"
#include "madrigal/tools/cli/ibportstate/port_request.h"
#include "madrigal/tools/cli/ibportstate/port_view.h"
#include "madrigal/tools/cli/ibportstate/way_back.h"
#include "madrigal/tools/cli/stock/explain.h"

namespace madrigal::cli {

using namespace internal;

namespace {

class PortRun {
 public:
  PortRun(const Invocation& invocation, const StockSession& session, const SmpClient& smp,
          const PortRequest& request)
      : invocation_(invocation), session_(session), smp_(smp), request_(request) {}

  absl::Status Run(const Target& target) {
    ASSIGN_OR_RETURN(const NodeInfo node, Explain(smp_.Get<NodeInfo>(target.route), target));
    if (const Guid guid = node.Get(NodeInfo::kNodeGuid); guid != target.named_node.value_or(guid))
      return Error(
          Code::kFailedPrecondition,
          "{} leads to {}, not to the node of that name; with -D a name means a directed route",
          target.text, ToString(guid));
    const bool is_switch = node.Get(NodeInfo::kNodeType) == NodeType::kSwitch;
    if (is_switch && request_.port != 0 && request_.has_key_settings())
      return absl::InvalidArgumentError("a switch has its M_Key settings on port 0 only");
    if (request_.disables() && !invocation_.arguments().Has("force"))
      RETURN_IF_ERROR(CheckWayBack(session_, smp_, target.route, node, request_.port));
    invocation_.Print("{}{} PortInfo:\n", request_.changes() ? "Initial " : "",
                      is_switch ? "Switch" : "CA/RT");
    ASSIGN_OR_RETURN(const PortView port, ReadAndShow(target, node, request_.port));
    Json result = port.ToJson(session_.show_keys).Set("operation", request_.action.name);
    ASSIGN_OR_RETURN(Json more, request_.changes() ? Change(port) : ShowPeer(port));
    invocation_.PrintJson(result.Set(request_.changes() ? "after" : "peer", std::move(more)));
    return absl::OkStatus();
  }

 private:
  template <typename Result>
  absl::StatusOr<Result> Explain(absl::StatusOr<Result> result, const Target& target) const {
    if (result.ok()) return result;
    return Explained(result.status(), session_, target.route);
  }

  absl::StatusOr<PortView> ReadAndShow(const Target& target, const NodeInfo& node,
                                       PortNumber number) const {
    ASSIGN_OR_RETURN(PortView port,
                     Explain(PortView::Read(session_, smp_, target, node, number), target));
    invocation_.Print("{}{}", port.PortInfoText(session_.show_keys), port.MellanoxText());
    return port;
  }

  absl::StatusOr<Target> Beyond(const PortView& port) const {
    const Route& route = port.target.route;
    std::vector<PortNumber> path = route.path.value_or(std::vector<PortNumber>());
    path.push_back(port.number);
    if (!route.lid)
      return Target{Route::Directed(path), fmt::format("{},{}", port.target.text, port.number)};
    ASSIGN_OR_RETURN(const PortAttributes local, session_.port.Query());
    return Target{Route::Combined(*route.lid, path),
                  fmt::format("{} DR path slid {}; dlid {}; 0,{}", port.target.text, Raw(local.lid),
                              Raw(kPermissiveLid), port.number)};
  }

  // Null unless it is a switch's port with an Active link.
  absl::StatusOr<Json> ShowPeer(const PortView& port) const {
    if (!port.is_outer_switch_port() || port.info.Get(PortInfo::kState) != PortState::kActive)
      return Json::Null();
    ASSIGN_OR_RETURN(const Target target, Beyond(port));
    ASSIGN_OR_RETURN(const NodeInfo node, Explain(smp_.Get<NodeInfo>(target.route), target));
    invocation_.Print("Peer PortInfo:\n");
    ASSIGN_OR_RETURN(const PortView peer,
                     ReadAndShow(target, node, node.Get(NodeInfo::kLocalPort)));
    const std::optional<LinkRate> active = port.active_rate();
    const std::optional<LinkRate> best = port.BestRateWith(peer);
    if (active && best && active != best) {
      invocation_.Warn(fmt::format("the link runs at {}, but the best that both ends enable is {}",
                                   ToString(*active), ToString(*best)));
    }
    return peer.ToJson(session_.show_keys);
  }

  // The port as it then is, or null if there was nothing to do.
  absl::StatusOr<Json> Change(PortView port) const {
    if (request_.action.name == "on" &&
        port.info.Get(PortInfo::kPhysicalState) != PhysicalState::kDisabled) {
      invocation_.Print("Port is already in enable state\n");
      if (request_.has_settings())
        invocation_.Warn("'on' sets nothing on a port that is not disabled");
      return Json::Null();
    }
    if (request_.disables()) invocation_.Print("Disable may be irreversible\n");
    // The old settings are what it takes to undo the change.
    RETURN_IF_ERROR(Invocation::FlushOutput());
    if (request_.fdr10) RETURN_IF_ERROR(SetFdr10(port));
    const bool extended = port.has_extended_speeds() || port.has_xdr_fields();
    const uint32_t modifier = port.number | (extended ? PortInfo::kExtendedSpeedsModifier : 0);
    ASSIGN_OR_RETURN(port.info, Set(port, modifier, request_.AppliedTo(port.info)));
    invocation_.Print("\nAfter PortInfo set:\n{}", port.PortInfoText(session_.show_keys));
    return port.ToJson(session_.show_keys);
  }

  absl::Status SetFdr10(PortView& port) const {
    MlnxExtPortInfo wanted = port.mellanox.value_or(MlnxExtPortInfo());
    wanted.Set(MlnxExtPortInfo::kStateChangeEnable, MlnxExtPortInfo::kFdr10)
        .Set(MlnxExtPortInfo::kLinkSpeedEnabled, static_cast<uint8_t>(*request_.fdr10));
    ASSIGN_OR_RETURN(port.mellanox, Set(port, port.number, wanted));
    invocation_.Print("\nAfter MLNXExtendedPortInfo set:\n{}", port.MellanoxText());
    return absl::OkStatus();
  }

  template <typename Attribute>
  absl::StatusOr<Attribute> Set(const PortView& port, uint32_t modifier,
                                const Attribute& value) const {
    absl::StatusOr<Attribute> answer = smp_.Set(port.target.route, modifier, value);
    if (!absl::IsDeadlineExceeded(answer.status())) return answer;
    // The change itself can take away the answer's way back.
    return WithContext("the change may or may not have been made", answer.status());
  }

  const Invocation& invocation_;
  const StockSession& session_;
  const SmpClient& smp_;
  const PortRequest& request_;
};

absl::Status RunIbportstate(Invocation& invocation) {
  std::span<const std::string> operands = invocation.arguments().operands();
  if (operands.size() < 2) return UsageError("an address and a port number are needed");
  ASSIGN_OR_RETURN(const PortRequest request, PortRequest::Parse(operands.subspan(1)));
  ASSIGN_OR_RETURN(const StockSession session, StockSession::Open(invocation, QpType::kSmi));
  ASSIGN_OR_RETURN(const SmpClient smp, session.port.OpenSmpClient(session.smp_options));
  ASSIGN_OR_RETURN(const Target target, TakeTarget(invocation, session, operands,
                                                   {.port_follows = true, .exact = true}));
  return PortRun(invocation, session, smp, request).Run(target);
}

constexpr const char* kIbportstateDetails =
    R"(ADDRESS may be a node's name. At most one of these operations:
  query              show the port, and the peer of a switch's port (the default)
  disable, off       take the link down until the port is enabled
  enable, reset      train the link again
  on                 the same, but only if the port is disabled
  down, arm, active  set the port's logical state

Any of these settings. New widths and speeds count once the link trains again.
  width MASK         1 1x, 16 2x, 2 4x, 4 8x, 8 12x; 255 all
  speed MASK         1 SDR, 2 DDR, 4 QDR; 15 all
  espeed MASK        1 FDR, 2 EDR, 4 HDR, 8 NDR; 30 none, 31 all
  fdr10 0|1
  vls CODE           1 to 5, for 1, 2, 4, 8 or 15 VLs
  mtu CODE           1 to 5, for 256 to 4096 bytes
  lid LID, smlid LID, lmc BITS
  mkey KEY           anything but a number prompts for it
  mkeylease SECONDS, mkeyprot BITS
)";

}  // namespace

Command IbportstateCommand() {
  return {.name = "ibportstate",
          .summary = "Show or change a port's state and settings",
          .operands = "ADDRESS PORT [OPERATION] [SETTING VALUE]...",
          .details = kIbportstateDetails,
          .options = WithStockOptions(
              {{"force", 0, nullptr, "disable a port even if it is the only way to its node"}}),
          .examples = {"--fabric demo leaf0000 2", "--fabric demo leaf0000 2 disable",
                       "--fabric demo 2 2 width 1 reset", "--fabric demo -D --json 0 1"},
          .stock = true,
          .run = RunIbportstate};
}

}  // namespace madrigal::cli
