// What can be checked in a file that does not hold its ports' settings.

#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/map/link_limits.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

void NameWhatTheFileLacks(const Snapshot& saved, CheckReport& report) {
  constexpr std::pair<PartSet, const char*> kChecks[] = {
      {Part::kBestRates, "supported widths and speeds"},
      {Part::kPortStates, "port states"},
      {Part::kManagers, "managers"},
      {Part::kRoutes, "forwarding"},
      {Part::kPortSettings, "MTUs"},
      {Part::kPartitions, "partitions"},
      {Part::kCounters, "counters"}};
  for (const auto& [parts, check] : kChecks) {
    const bool is_checked_here = parts == Part::kBestRates || parts == Part::kPortStates;
    if (!is_checked_here || !saved.Holds(parts))
      report.not_checked.push_back({check, "a saved topology does not hold them"});
  }
  const SubnetMap& map = saved.topology.map();
  if (std::ranges::none_of(EndPortsOf(map),
                           [&](PortRef ref) { return IsUnicast(map.port(ref).lid); }))
    report.not_checked.push_back({"LIDs", "this file gives none"});
  const auto unknown = std::ranges::count_if(
      CablesOf(map), [&](const Cable& cable) { return !map.port(cable.near).rate; });
  if (unknown > 0)
    report.not_checked.push_back(
        {fmt::format("the rates of {} of the cables", unknown), "this file does not give them"});
}

void CheckListedStates(const Snapshot& saved, Findings& findings) {
  SubnetMap map = saved.topology.map();
  for (NodeIndex index = 0; index < map.nodes.size(); ++index) {
    for (size_t number = 0; number < map.nodes[index].ports.size(); ++number) {
      const PortSnapshot& listed = saved.nodes[index].ports[number];
      std::optional<PortInfo>& info = map.nodes[index].ports[number].info;
      info.reset();
      if (!listed.state) continue;
      info = PortInfo()
                 .Set(PortInfo::kState, *listed.state)
                 .Set(PortInfo::kPhysicalState, listed.physical_state.value_or(PhysicalState()));
    }
  }
  map.origin = {};  // No port of a listing is the local one.
  CheckPortStates(map, findings);
}

// iblinkinfo says what a link could be, but not whether that is enabled.
void CheckListedRates(const Snapshot& saved, CheckReport& report) {
  const SubnetMap& map = saved.topology.map();
  std::set<PortRef> slow_ends;
  Findings slow;
  CheckReport::Omission doubtful{"link rates", kBuiltForItsRateReason};
  for (const auto& [near, far] : CablesOf(map)) {
    const std::optional<LinkRate> rate = map.port(near).rate;
    const std::optional<LinkRate> best = saved.port(near).best_rate;
    if (!rate || !best) continue;
    const bool is_half_rate = !map.nodes[far.node].is_switch() && best->speed >= LinkSpeed::kHdr &&
                              best->width == LinkWidth::k4x && Gbps(*rate) * 2 == Gbps(*best);
    if (is_half_rate || MayBeBuiltForItsRate(map, near)) {
      doubtful.ports.push_back(near);
      continue;
    }
    slow_ends.insert({near, far});
    slow.push_back({Finding::Severity::kWarning,
                    Finding::Kind::kLinkRate,
                    {near},
                    fmt::format("the link runs at {}, but both ends support {}", ToString(*rate),
                                ToString(*best))});
  }
  std::erase_if(report.findings, [&](const Finding& finding) {
    return (finding.kind == Finding::Kind::kLinkRate ||
            finding.kind == Finding::Kind::kSlowerThanNeighbors) &&
           slow_ends.contains(finding.ports[0]);
  });
  std::ranges::move(slow, std::back_inserter(report.findings));
  if (!doubtful.ports.empty()) report.not_checked.push_back(std::move(doubtful));
}

}  // namespace

CheckReport CheckSaved(const Snapshot& saved) {
  CheckReport report = CheckMap(saved.topology.map());
  if (saved.has_state()) {
    CheckListedStates(saved, report.findings);
    CheckListedRates(saved, report);
    std::ranges::sort(report.findings);
  }
  NameWhatTheFileLacks(saved, report);
  return report;
}

}  // namespace madrigal::internal
