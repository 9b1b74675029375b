// madrigal diff.

#include "madrigal/smi/subnet/map/diff.h"

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/tools/cli/survey/commands.h"
#include "madrigal/tools/cli/survey/map_json.h"
#include "madrigal/tools/cli/survey/survey.h"

namespace madrigal::cli {

using namespace internal;

namespace {

using Kind = MapChange::Kind;

std::string RateText(const SubnetMap& map, const Cable& cable) {
  const std::optional<LinkRate> rate = map.port(cable.near).rate;
  return rate ? ToString(*rate) : "an unknown rate";
}

std::string EndsText(const SubnetMap& map, const Cable& cable) {
  return fmt::format("{} to {}", DescribePort(map, cable.near), DescribePort(map, cable.far));
}

std::string ChangeText(const SubnetMap& before, const SubnetMap& after, const MapChange& change) {
  switch (change.kind) {
    case Kind::kMissingNode:
      return DescribeNode(before.nodes[change.before.near.node]);
    case Kind::kNewNode:
      return DescribeNode(after.nodes[change.after.near.node]);
    case Kind::kMissingCable:
      return EndsText(before, change.before);
    case Kind::kNewCable:
      return EndsText(after, change.after);
    case Kind::kMovedCable:
      return fmt::format("{}, but was to {}", EndsText(after, change.after),
                         DescribePort(before, change.before.far));
    default:
      return fmt::format("{} runs at {}, but ran at {}", EndsText(after, change.after),
                         RateText(after, change.after), RateText(before, change.before));
  }
}

Json SideJson(const SubnetMap& map, const Cable& cable, bool is_node) {
  if (!cable.near) return Json::Null();
  return is_node ? NodeJson(map.nodes[cable.near.node]) : LinkJson(map, cable.near);
}

std::string SummaryText(size_t change_count, size_t unseen_count) {
  std::string changes =
      change_count == 0 ? "no difference" : Counted(change_count, "difference", "differences");
  if (unseen_count == 0) return changes;
  return fmt::format("{} in what answered; {} not seen", changes,
                     Counted(unseen_count, "node or cable was", "nodes and cables were"));
}

void PrintChanges(const Invocation& invocation, const SubnetMap& before, const SubnetMap& after,
                  const std::vector<MapChange>& changes) {
  Json seen = Json::Array();
  Json unseen = Json::Array();
  for (const MapChange& change : changes) {
    invocation.Print("{}: {}\n", NameOf(change), ChangeText(before, after, change));
    if (!invocation.wants_json()) continue;
    (change.is_unseen ? unseen : seen)
        .Append(Json::Object()
                    .Set("kind", NameOf(change))
                    .Set("old", SideJson(before, change.before, change.is_of_node()))
                    .Set("new", SideJson(after, change.after, change.is_of_node())));
  }
  const auto unseen_count =
      static_cast<size_t>(std::ranges::count_if(changes, &MapChange::is_unseen));
  invocation.Print("{}\n", SummaryText(changes.size() - unseen_count, unseen_count));
  invocation.PrintJson(Json::Object()
                           .Set("changes", std::move(seen))
                           .Set("unseen", std::move(unseen))
                           .Set("old_gaps", GapsJson(before))
                           .Set("new_gaps", GapsJson(after)));
}

absl::Status RunDiff(Invocation& invocation) {
  const std::vector<std::string>& paths = invocation.arguments().operands();
  if (paths.empty() || paths.size() > 2) return UsageError("it needs one saved topology, or two");
  ASSIGN_OR_RETURN(SubnetMap before, LoadMap(invocation, paths[0]));
  ASSIGN_OR_RETURN(const NamedMap named, paths.size() == 2 ? LoadNamedMap(invocation, paths[1])
                                                           : MapOfFabric(invocation));
  const SubnetMap& after = named.map;
  ApplyNames(named.names, before);
  if (!before.gaps.empty())
    invocation.Warn("the old topology is incomplete, so what seems new may have been there");
  WarnOfGaps(invocation, after);
  const std::vector<MapChange> changes = CompareMaps(before, after);
  // A file holds no port's state, so it cannot tell a pulled cable from a silent neighbour.
  if (after.gaps.empty() && !IsLocalPortDown(after) &&
      std::ranges::any_of(changes, &MapChange::is_unseen))
    invocation.Warn("the new topology shows no cable at the port from which it was discovered");
  PrintChanges(invocation, before, after, changes);
  invocation.set_exit_status(changes.empty() ? 0 : 1);
  return absl::OkStatus();
}

}  // namespace

Command DiffCommand() {
  return {.name = "diff",
          .summary = "Show the nodes and cables that are missing, new, moved or slowed",
          .operands = "OLD [NEW]",
          .details =
              "It compares a topology that ibnetdiscover has saved with another, or else with the "
              "fabric.\n"
              "The exit status is 0 if they are the same, 1 if they differ, and 2 if it cannot "
              "compare.\n",
          .options = WithSurveyOptions({}),
          .examples = {"--fabric demo saved.topo", "saved.topo saved.topo --json"},
          .answers_with_1 = true,
          .run = RunDiff};
}

}  // namespace madrigal::cli
