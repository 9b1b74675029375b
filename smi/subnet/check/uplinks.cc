// Whether each switch has as many uplinks as its like.

#include <map>
#include <set>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/map/node_sets.h"
#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/smi/subnet/map/tiers.h"

namespace madrigal::internal {
namespace {

struct Uplinked {
  NodeIndex node = 0;
  uint32_t tier = 0;
  size_t count = 0;
  std::map<NodeIndex, size_t> counts{};  // By the switch above.
};

using Alike = std::vector<Uplinked>;

// A switch with a silent neighbour may have more uplinks than the map shows.
std::vector<Uplinked> CountUplinks(const SubnetMap& map) {
  const std::vector<TieredSwitch> switches = SortIntoTiers(map);
  std::vector<uint32_t> tier_of(map.nodes.size());
  for (const TieredSwitch& entry : switches) tier_of[entry.node] = entry.tier;
  std::set<NodeIndex> with_gaps;
  for (const SubnetGap& gap : map.gaps) {
    if (gap.port.port != 0 && !map.port(gap.port).peer) with_gaps.insert(gap.port.node);
  }
  std::vector<Uplinked> counted;
  for (const TieredSwitch& entry : switches) {
    Uplinked lower{entry.node, entry.tier};
    for (const SubnetPort& port : map.nodes[entry.node].ports) {
      if (!port.peer || tier_of[port.peer.node] <= entry.tier) continue;
      ++lower.count;
      ++lower.counts[port.peer.node];
    }
    if (lower.count > 0 && !with_gaps.contains(entry.node)) counted.push_back(std::move(lower));
  }
  return counted;
}

// Switches are alike if they are of one model and stand under the same switches, as a pod's do.
std::vector<Alike> GroupAlike(const SubnetMap& map, std::vector<Uplinked> switches) {
  NodeSets pods(map.nodes.size());
  std::map<NodeIndex, NodeIndex> first_below;
  for (const Uplinked& lower : switches) {
    for (const auto& [upper, count] : lower.counts)
      pods.Join(lower.node, first_below.try_emplace(upper, lower.node).first->second);
  }
  std::map<std::tuple<NodeIndex, uint16_t, size_t, bool>, Alike> by_kind;
  for (Uplinked& lower : switches) {
    const SubnetNode& node = map.nodes[lower.node];
    by_kind[{pods.SetOf(lower.node), node.device_id, node.ports.size(),
             IsChassisChip(map, lower.node)}]
        .push_back(std::move(lower));
  }
  std::vector<Alike> groups;
  groups.reserve(by_kind.size());
  for (auto& [kind, alike] : by_kind) groups.push_back(std::move(alike));
  return groups;
}

// For each switch above, the cables that more than half of `alike` have to it.
std::map<NodeIndex, size_t> UsualCounts(const Alike& alike) {
  std::map<NodeIndex, std::vector<size_t>> by_upper;
  for (const Uplinked& lower : alike) {
    for (const auto& [upper, count] : lower.counts) by_upper[upper].push_back(count);
  }
  std::map<NodeIndex, size_t> usual;
  for (auto& [upper, counts] : by_upper) {
    std::ranges::sort(counts, std::greater());
    if (counts.size() > alike.size() / 2) usual[upper] = counts[alike.size() / 2];
  }
  return usual;
}

std::string WhatItLacks(const Subject& subject, const Uplinked& lower,
                        const std::map<NodeIndex, size_t>& usual_counts) {
  std::map<std::pair<size_t, size_t>, std::vector<std::string>> by_counts;
  for (const auto& [upper, usual] : usual_counts) {
    const size_t count = lower.counts.contains(upper) ? lower.counts.at(upper) : 0;
    if (count < usual) by_counts[{count, count > 0 ? usual : 0}].push_back(subject.names.Of(upper));
  }
  std::string text;
  for (auto& [counts, names] : by_counts) {
    text += fmt::format(
        "{} {} to {}", text.empty() ? ":" : ";",
        counts.first == 0 ? "none" : fmt::format("{} of {}", counts.first, counts.second),
        SomeOf(std::move(names)));
  }
  return text;
}

// Returns false if they differ with no clear majority.
bool CompareUplinks(const Subject& subject, const Alike& alike, std::vector<Case>& cases) {
  std::map<size_t, size_t> by_count;
  for (const Uplinked& lower : alike) ++by_count[lower.count];
  const auto* const usual = MajorityIn(by_count);
  if (usual == nullptr) return false;
  const std::map<NodeIndex, size_t> usual_counts = UsualCounts(alike);
  for (const Uplinked& lower : alike) {
    if (lower.count >= usual->first || !subject.scope.Includes({lower.node, 0})) continue;
    cases.push_back({{{lower.node, 0}},
                     fmt::format("{} has {} of {}{}", subject.names.Of(lower.node), lower.count,
                                 usual->first, WhatItLacks(subject, lower, usual_counts))});
  }
  return true;
}

struct TierCases {
  size_t switch_count = 0;
  std::vector<Case> cases;
};

}  // namespace

void NoteFewerUplinks(const Subject& subject, CheckReport& report) {
  std::map<bool /*is above the leaves*/, TierCases> tiers;
  size_t unjudged_count = 0;
  for (const Alike& alike : GroupAlike(subject.map, CountUplinks(subject.map))) {
    TierCases& tier = tiers[alike[0].tier > 0];
    const auto count = static_cast<size_t>(std::ranges::count_if(
        alike, [&](const Uplinked& lower) { return subject.scope.Includes({lower.node, 0}); }));
    tier.switch_count += count;
    if (!CompareUplinks(subject, alike, tier.cases)) unjudged_count += count;
  }
  if (unjudged_count > 0)
    report.not_checked.push_back({"the uplinks of " + Counted(unjudged_count, "switch", "switches"),
                                  "their numbers differ with no clear majority"});
  for (auto& [is_upper, tier] : tiers) {
    SortByText(tier.cases);
    std::string text =
        fmt::format("{} of {} {}", tier.cases.size(),
                    is_upper ? Counted(tier.switch_count, "upper switch", "upper switches")
                             : Counted(tier.switch_count, "leaf", "leaves"),
                    tier.cases.size() == 1 ? "has fewer uplinks than its like"
                                           : "have fewer uplinks than their like");
    AddNote(Finding::Kind::kFewerUplinks, std::move(text), std::move(tier.cases), report);
  }
}

}  // namespace madrigal::internal
