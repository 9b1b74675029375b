// madrigal check.

#include "madrigal/smi/subnet/check/check.h"

#include <map>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/tools/cli/survey/commands.h"
#include "madrigal/tools/cli/survey/map_json.h"
#include "madrigal/tools/cli/survey/survey.h"

namespace madrigal::cli {

using namespace internal;

namespace {

constexpr size_t kShownOfKindMax = 20;

struct Checked {
  SubnetMap map;
  CheckReport report;
};

absl::StatusOr<Checked> CheckLive(const Invocation& invocation, Duration interval, bool is_twin) {
  ASSIGN_OR_RETURN(Survey survey, Survey::Open(invocation));
  ASSIGN_OR_RETURN(PerfQueryService perf, survey.OpenPerf());
  ASSIGN_OR_RETURN(SubnetMap map, survey.Discover({.probe_both_ends = true}));
  ApplyNames(survey.session().names, map);
  // A daemon's fabric may have been changed since it was loaded, so all of it is worth checking.
  const PartSet made_up = is_twin ? invocation.made_up() : 0;
  ASSIGN_OR_RETURN(
      CheckReport report,
      CheckSubnet({survey.smp(), perf, interval, survey.session().p_key, made_up}, map));
  return Checked{std::move(map), std::move(report)};
}

absl::StatusOr<Checked> CheckFile(Invocation& invocation, const std::string& path,
                                  Duration interval) {
  ASSIGN_OR_RETURN(Snapshot saved, invocation.LoadSaved(path));
  if (saved.Holds(Part::kPortSettings)) {
    if (saved.Holds(Part::kCounters))
      invocation.Warn("the file holds one reading of each counter, so none can be seen to rise");
    invocation.WarnIfGiven("interval", "on a file, whose counters stand still");
    if (invocation.arguments().Has("trace") && !saved.Holds(Part::kAll))
      invocation.Warn("the trace does not say what the file lacks, so it cannot be run again");
    invocation.ServeLoaded(std::move(saved));
    return CheckLive(invocation, interval, /*is_twin=*/true);
  }
  invocation.WarnIfGiven("interval", "on a file, which has no counters");
  ASSIGN_OR_RETURN(const NameMap names, BeginWithoutFabric(invocation));
  for (NodeIndex index = 0; index < saved.topology.nodes().size(); ++index)
    ApplyName(names, saved.topology.node(index));
  CheckReport report = CheckSaved(saved);
  return Checked{std::move(saved.topology).TakeMap(), std::move(report)};
}

void PrintPort(const Invocation& invocation, const SubnetMap& map, PortRef ref) {
  invocation.Print("    at {}\n", DescribePort(map, ref));
  if (const PortRef peer = map.port(ref).peer)
    invocation.Print("    to {}\n", DescribePort(map, peer));
}

void PrintFinding(const Invocation& invocation, const SubnetMap& map, const Finding& finding) {
  invocation.Print("{}: {}: {}\n", NameOf(finding.severity), NameOf(finding.kind), finding.text);
  for (const PortRef ref : finding.ports) PrintPort(invocation, map, ref);
}

void PrintOmissions(const Invocation& invocation, const SubnetMap& map, const CheckReport& report,
                    size_t shown_max) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const auto& [check, reason, ports] : report.not_checked) {
    if (ports.empty()) {
      by_reason[reason].push_back(check);
      continue;
    }
    invocation.Print("not checked, since {}: {} in {}\n", reason, check,
                     Counted(ports.size(), "place", "places"));
    for (const PortRef ref : std::span(ports).first(std::min(ports.size(), shown_max)))
      PrintPort(invocation, map, ref);
    if (ports.size() > shown_max) invocation.Print("    and more; --all shows them\n");
  }
  for (const auto& [reason, checks] : by_reason)
    invocation.Print("not checked, since {}: {}\n", reason, Join(checks, ", "));
}

void PrintReport(const Invocation& invocation, const SubnetMap& map, const CheckReport& report) {
  const size_t shown_max = invocation.arguments().Has("all") ? SIZE_MAX : kShownOfKindMax;
  std::map<Finding::Kind, size_t> counts;
  for (const Finding& finding : report.findings) {
    if (++counts[finding.kind] <= shown_max) PrintFinding(invocation, map, finding);
  }
  for (const auto& [kind, count] : counts) {
    if (count > shown_max)
      invocation.Print("and {} more of {}; --all shows them\n", count - shown_max, NameOf(kind));
  }
  PrintOmissions(invocation, map, report, shown_max);
  const auto errors = static_cast<size_t>(
      std::ranges::count(report.findings, Finding::Severity::kError, &Finding::severity));
  const std::string outcome =
      report.findings.empty()
          ? "no fault found"
          : fmt::format("{}, {}", Counted(errors, "error", "errors"),
                        Counted(report.findings.size() - errors, "warning", "warnings"));
  invocation.Print("{}, {}: {}\n", Counted(map.nodes.size(), "node", "nodes"),
                   Counted(CablesOf(map).size(), "cable", "cables"), outcome);
}

Json PortsJson(const SubnetMap& map, const std::vector<PortRef>& refs) {
  Json ports = Json::Array();
  for (const PortRef ref : refs) ports.Append(LinkJson(map, ref));
  return ports;
}

Json ReportJson(const SubnetMap& map, const CheckReport& report) {
  Json findings = Json::Array();
  for (const Finding& finding : report.findings) {
    findings.Append(Json::Object()
                        .Set("severity", NameOf(finding.severity))
                        .Set("kind", NameOf(finding.kind))
                        .Set("text", finding.text)
                        .Set("ports", PortsJson(map, finding.ports)));
  }
  Json not_checked = Json::Array();
  for (const auto& [check, reason, ports] : report.not_checked) {
    not_checked.Append(Json::Object()
                           .Set("check", check)
                           .Set("reason", reason)
                           .Set("ports", PortsJson(map, ports)));
  }
  return Json::Object()
      .Set("node_count", map.nodes.size())
      .Set("cable_count", CablesOf(map).size())
      .Set("findings", std::move(findings))
      .Set("not_checked", std::move(not_checked));
}

absl::Status RunCheck(Invocation& invocation) {
  if (!invocation.arguments().operands().empty())
    return UsageError("it takes no operand; a saved topology is --fabric sim:FILE");
  ASSIGN_OR_RETURN(const Duration interval,
                   invocation.arguments().Seconds("interval", std::chrono::seconds(2)));
  const std::optional<std::string> path = FileOfFabric(invocation);
  ASSIGN_OR_RETURN(const Checked checked, path
                                              ? CheckFile(invocation, *path, interval)
                                              : CheckLive(invocation, interval, /*is_twin=*/false));
  if (invocation.wants_json()) {
    invocation.PrintJson(ReportJson(checked.map, checked.report));
  } else {
    PrintReport(invocation, checked.map, checked.report);
  }
  invocation.set_exit_status(checked.report.findings.empty() ? 0 : 1);
  return absl::OkStatus();
}

}  // namespace

Command CheckCommand() {
  return {.name = "check",
          .summary = "Look the whole subnet over for faults, worst first",
          .details =
              "It changes nothing. With --fabric sim:FILE it checks what the file says. The exit "
              "status is 0\n"
              "if it finds no fault, 1 if it finds one, and 2 if it cannot look.\n",
          .options = WithSurveyOptions(
              {{"interval", 0, "SECONDS", "between the two samples of the counters (default 2)"},
               {"all", 0, nullptr, "show more than 20 findings of one kind"}}),
          .examples = {"--fabric demo", "--fabric sim:fat-tree:8:3 --json"},
          .answers_with_1 = true,
          .run = RunCheck};
}

}  // namespace madrigal::cli
