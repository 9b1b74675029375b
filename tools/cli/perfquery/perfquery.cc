#include "madrigal/tools/cli/perfquery/perfquery.h"

#include <numeric>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/ca/diagnosis.h"
#include "madrigal/mad/agent_address.h"
#include "madrigal/tools/cli/perfquery/perf_run.h"
#include "madrigal/tools/cli/stock/explain.h"

namespace madrigal::cli {

using namespace internal;

namespace {

std::vector<PortNumber> PortsBetween(PortNumber first, PortNumber last) {
  std::vector<PortNumber> ports(last + 1U - first);
  std::iota(ports.begin(), ports.end(), first);
  return ports;
}

// "3", "1,4,8" or "1-10".
absl::StatusOr<std::vector<PortNumber>> ParsePorts(const Invocation& invocation,
                                                   const std::string& text) {
  const bool is_range = text.find(',') == std::string::npos && text.find('-') != std::string::npos;
  std::vector<PortNumber> ports;
  for (const std::string_view part : Split(text, is_range ? '-' : ',')) {
    if (part.empty() && !is_range) continue;
    ASSIGN_OR_RETURN(const int64_t port, invocation.OperandNumber(std::string(part)));
    if (port < 0 || port > kAllPorts)
      return Error(Code::kInvalidArgument, "{} is not a port number", Quoted(part));
    ports.push_back(static_cast<PortNumber>(port));
  }
  if (is_range && ports.size() > 2)
    RETURN_IF_ERROR(
        invocation.Tolerate(Quoted(text) + " is not a range", "its end is passed over"));
  if (!is_range && !ports.empty()) return ports;
  if (is_range && ports[0] < ports[1]) return PortsBetween(ports[0], ports[1]);
  return Error(Code::kInvalidArgument,
               "{} is not a port, a list such as 1,4,8 or a rising range such as 1-10",
               Quoted(text));
}

absl::StatusOr<std::vector<PortNumber>> AllPortsOf(const PerfRun& run) {
  ASSIGN_OR_RETURN(const SmpClient smp, run.session.port.OpenSmpClient(run.session.smp_options));
  ASSIGN_OR_RETURN(const NodeInfo node, smp.Get<NodeInfo>(run.target.route));
  const bool is_switch = node.Get(NodeInfo::kNodeType) == NodeType::kSwitch;
  ASSIGN_OR_RETURN(const SwitchInfo info,
                   is_switch ? smp.Get<SwitchInfo>(run.target.route) : SwitchInfo());
  return PortsBetween(info.Get(SwitchInfo::kEnhancedPort0) ? 0 : 1, node.Get(NodeInfo::kPortCount));
}

// Where the agent cannot add its ports up, they are read one by one and added here.
absl::Status Query(PerfRun& run) {
  const Arguments& arguments = run.invocation.arguments();
  ASSIGN_OR_RETURN(run.capabilities, run.perf.Get<ClassPortInfo>(run.address, 0, run.send()));
  const bool all = arguments.Has("all_ports");
  const bool loop = arguments.Has("loop_ports");
  const bool must_add =
      run.ports[0] == kAllPorts && !run.Supports(PerfCapabilities::kAllPortSelect);
  if (must_add && !all)
    return Error(Code::kUnimplemented, "{} cannot add up its ports itself; -a does it for it",
                 run.target.text);
  for (const PerfDetail& detail : PerfDetails()) {
    if (arguments.Has(detail.option.name)) return RunDetail(run, detail);
  }
  run.summed = !loop && (must_add || (all && run.ports.size() > 1));
  if (must_add || (loop && run.ports[0] == kAllPorts) || (loop && all)) {
    ASSIGN_OR_RETURN(run.ports, AllPortsOf(run));
  }
  return RunCounters(run);
}

absl::StatusOr<Target> OwnPort(const StockSession& session) {
  ASSIGN_OR_RETURN(const PortAttributes local, session.port.Query());
  RETURN_IF_ERROR(IsUnicast(local.lid) ? absl::OkStatus() : CheckPortHealth(session.port));
  return Target{local.lid, fmt::format("Lid {}", Raw(local.lid)), local.sm_sl};
}

// A GRH names the port by its GUID, and a port that needs one seldom has QP0 to ask with.
absl::StatusOr<Guid> GuidAt(const StockSession& session, const PortAttributes& local, Lid lid) {
  if (InLidRange(lid, local.lid, local.lmc)) return local.guid;
  ASSIGN_OR_RETURN(const SaClient sa, session.port.OpenSaClient(session.sa_options));
  const absl::StatusOr<PathRecord> path = sa.Get(SaQuery<PathRecord>()
                                                     .Where(PathRecord::kSourceGid, local.gid())
                                                     .Where(PathRecord::kDestinationLid, lid)
                                                     .Where(PathRecord::kPathCount, 1));
  if (path.ok()) return path->Get(PathRecord::kDestinationGid).guid;
  return WithContext(
      fmt::format("this port needs a GRH, but the SA gives no GID for LID {}", Raw(lid)),
      ExplainedSa(path.status(), session));
}

absl::StatusOr<Address> AgentAddressOf(const StockSession& session, const Target& target) {
  ASSIGN_OR_RETURN(const PortAttributes local, session.port.Query());
  const Lid lid = target.route.lid.value_or(Lid{0});
  ASSIGN_OR_RETURN(const Guid guid,
                   local.needs_global_route ? GuidAt(session, local, lid) : Guid{0});
  return AgentAddressFrom(local, lid, guid, target.sl, session.p_key);
}

absl::Status RunPerfquery(Invocation& invocation) {
  std::span<const std::string> operands = invocation.arguments().operands();
  ASSIGN_OR_RETURN(const StockSession session, StockSession::Open(invocation, QpType::kGsi));
  ASSIGN_OR_RETURN(const PerfClient perf, session.port.OpenPerfClient());
  const PortNumber default_port = operands.empty()                          ? session.port.number()
                                  : invocation.arguments().Has("all_ports") ? kAllPorts
                                                                            : 0;
  ASSIGN_OR_RETURN(const Target target,
                   operands.empty() ? OwnPort(session)
                                    : TakeTarget(invocation, session, operands,
                                                 {.needs_lid = true, .port_follows = true}));
  ASSIGN_OR_RETURN(const Address address, AgentAddressOf(session, target));
  Json readings = Json::Array();
  PerfRun run{invocation, session,        perf,  target,       address,
              {},         {default_port}, false, std::nullopt, readings};
  if (!operands.empty()) {
    ASSIGN_OR_RETURN(run.ports, ParsePorts(invocation, operands[0]));
  }
  if (operands.size() > 1) {
    // A mistyped mask must not be read as 0, which would clear everything.
    run.reset_mask = ParseCNumber(operands[1]);
    if (!run.reset_mask || *run.reset_mask > UINT32_MAX) {
      return UsageError(Quoted(operands[1]) + " is not a reset mask of at most 32 bits");
    }
  }
  if (operands.size() > 2)
    RETURN_IF_ERROR(
        invocation.Tolerate(Quoted(operands[2]) + " is an operand too many", "it is passed over"));
  RETURN_IF_ERROR(Explained(Query(run), session, target.route));
  invocation.PrintJson(
      Json::Object().Set("target", target.text).Set("readings", std::move(readings)));
  return absl::OkStatus();
}

}  // namespace

Command PerfqueryCommand() {
  std::vector<Option> options{
      {"extended", 'x', nullptr, "the 64-bit counters"},
      {"all_ports", 'a', nullptr, "add the ports up"},
      {"loop_ports", 'l', nullptr, "show the ports one by one"},
      Changing({"reset_after_read", 'r', nullptr, "clear the counters after reading them"}),
      Changing({"Reset_only", 'R', nullptr, "only clear the counters"})};
  for (const PerfDetail& detail : PerfDetails()) options.push_back(detail.option);
  return {.name = "perfquery",
          .summary = "Read or clear a port's counters",
          .operands = "[ADDRESS [PORTS [RESET_MASK]]]",
          .details =
              "PORTS is a number, a list such as 1,4,8 or a range such as 1-10. With no address it "
              "reads the local port.\n",
          .options = WithStockOptions(std::move(options), "DK"),
          .examples = {"--fabric demo 2 1", "--fabric demo -x -a 2",
                       "--fabric demo -l 2 1-4 --json", "--fabric demo -G 0x0002c90300100003 1"},
          .stock = true,
          .run = RunPerfquery};
}

}  // namespace madrigal::cli
