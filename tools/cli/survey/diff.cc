// madrigal diff.

#include "madrigal/al/base/text.h"
#include "madrigal/tools/cli/survey/commands.h"
#include "madrigal/tools/cli/survey/diff_report.h"
#include "madrigal/tools/cli/survey/survey.h"
#include "madrigal/tools/program/gzip.h"
#include "madrigal/tools/program/plan_file.h"

namespace madrigal::cli {

using namespace internal;

namespace {

// Both return whether there is a difference.
absl::StatusOr<bool> DiffPlan(const Invocation& invocation, const CablingPlan& plan,
                              NamedMap named) {
  PlanReport report = CompareWithPlan(named.map, plan, named.names);
  // An export that failed must not pass for a fabric that is as planned.
  if (report.matched_count == 0 && report.differences.empty() && !report.unplanned.empty())
    return Error(Code::kInvalidArgument, "{}: the plan has no cable below its header",
                 Escaped(invocation.arguments().operands()[0]));
  if (invocation.arguments().Has("strict"))
    std::ranges::move(std::exchange(report.unplanned, {}), std::back_inserter(report.differences));
  const SubnetMap map = std::move(named).WithNamesInPlace();
  WarnOfGaps(invocation, map);
  PrintPlanReport(invocation, map, report);
  return !report.differences.empty();
}

bool DiffMaps(const Invocation& invocation, SubnetMap before, NamedMap named) {
  invocation.WarnIfGiven("strict", "without a plan, since every difference counts then");
  ApplyNames(named.names, before);
  const SubnetMap after = std::move(named).WithNamesInPlace();
  if (!before.gaps.empty())
    invocation.Warn("the old topology is incomplete, so what seems new may have been there");
  WarnOfGaps(invocation, after);
  const std::vector<MapChange> changes = CompareMaps(before, after);
  // A file holds no port's state, so it cannot tell a pulled cable from a silent neighbour.
  if (after.gaps.empty() && !IsLocalPortDown(after) &&
      std::ranges::any_of(changes, &MapChange::is_unseen))
    invocation.Warn("the new topology shows no cable at the port from which it was discovered");
  PrintChanges(invocation, before, after, changes);
  return !changes.empty();
}

absl::Status RunDiff(Invocation& invocation) {
  const std::vector<std::string>& paths = invocation.arguments().operands();
  if (paths.empty() || paths.size() > 2)
    return UsageError("it needs one saved topology, or two; the first may be a plan");
  if (paths.size() == 2 && IsNamedAsPlan(paths[1]) && !LoadUnpacking(paths[1]).ok())
    return UsageError(Quoted(paths[1]) + " is no saved topology; a plan comes first");
  ASSIGN_OR_RETURN(const PlanOrSnapshot expected, LoadPlanOrSnapshot(paths[0]));
  const SubnetSnapshot* const saved = std::get_if<SubnetSnapshot>(&expected);
  for (const std::string& warning :
       saved != nullptr ? saved->ListWarnings() : std::vector<std::string>())
    invocation.Warn(warning);
  ASSIGN_OR_RETURN(NamedMap named, paths.size() == 2 ? LoadNamedMap(invocation, paths[1])
                                                     : MapOfFabric(invocation));
  ASSIGN_OR_RETURN(const bool differs,
                   saved != nullptr
                       ? DiffMaps(invocation, saved->map(), std::move(named))
                       : DiffPlan(invocation, std::get<CablingPlan>(expected), std::move(named)));
  invocation.set_exit_status(differs ? 1 : 0);
  return absl::OkStatus();
}

}  // namespace

Command DiffCommand() {
  return {.name = "diff",
          .summary = "Show how the fabric differs from a saved topology or a cabling plan",
          .operands = "OLD|PLAN.csv [NEW]",
          .details =
              "It compares the first file with a saved topology, or else with the fabric. A saved "
              "topology is\n"
              "matched by GUID. A plan is CSV such as 'madrigal cables' writes, and is matched by "
              "name and port.\n"
              "The exit status is 0 if they are the same, 1 if they differ, and 2 if it cannot "
              "compare.\n",
          .options = WithSurveyOptions({Unabbreviated(
              {"strict", 0, nullptr, "count the cables that a plan does not mention"})}),
          .examples = {"--fabric demo saved.topo", "saved.topo saved.topo --json"},
          .answers_with_1 = true,
          .run = RunDiff};
}

}  // namespace madrigal::cli
