// What every check of a subnet does, whether the subnet is live or saved.

#include "madrigal/smi/subnet/check/check.h"

#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

// A port that no manager has made Active has no LID for that reason.
void RemoveConsequences(const SubnetMap& map, Findings& findings) {
  std::set<PortRef> stuck;
  for (const Finding& finding : findings) {
    if (finding.kind == Finding::Kind::kPortState)
      stuck.insert({finding.ports[0], map.port(finding.ports[0]).peer});
  }
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.kind == Finding::Kind::kNoLid && stuck.contains(finding.ports[0]);
  });
}

void RemoveWhatIsOutOfScope(const Subject& subject, CheckReport& report) {
  const Scope& scope = subject.scope;
  std::erase_if(report.findings, [&](const Finding& finding) {
    return finding.kind != Finding::Kind::kManager && !scope.IncludesAny(finding.ports);
  });
  std::vector<CheckReport::Omission> kept;
  for (CheckReport::Omission& omission : report.not_checked) {
    const size_t removed =
        std::erase_if(omission.ports, [&](PortRef ref) { return !scope.Includes(ref); });
    if (removed == 0 || !omission.ports.empty()) kept.push_back(std::move(omission));
  }
  report.not_checked = std::move(kept);
}

}  // namespace

void CheckWhatTheMapShows(const Subject& subject, bool is_map_whole,
                          const std::set<PortRef>& fdr10_disabled, CheckReport& report) {
  for (const auto check :
       {CheckGaps, CheckGuids, CheckEachHasLid, CheckLids, CheckMtus, CheckPortStates})
    check(subject.map, report.findings);
  CheckRates(subject.map, fdr10_disabled, report);
  NoteFewerAdapters(subject, report);
  NoteSameNames(subject, report);
  NoteUnnamedAdapters(subject, report);
  if (!is_map_whole) return;
  NoteWrongRails(subject, report);
  NoteFewerUplinks(subject, report);
}

void FinishReport(const Subject& subject, CheckReport& report) {
  RemoveConsequences(subject.map, report.findings);
  RemoveWhatIsOutOfScope(subject, report);
  std::ranges::sort(report.findings);
  std::ranges::stable_sort(report.notes, {}, &Finding::kind);
  report.node_count = subject.scope.CountNodes(subject.map);
  for (const Cable& cable : CablesOf(subject.map))
    report.cable_count += subject.scope.Includes(cable.near) ? 1U : 0U;
  if (!subject.scope.is_whole()) {
    report.not_checked.push_back({"the rest of the subnet", kHostsReason});
    report.not_checked.push_back(
        {"the hosts' adapters that are down or silent", "no name leads to them"});
  }
  for (const char* check : {"cable optics", "adaptive routing"})
    report.not_checked.push_back({check, "only the makers' own tools read them"});
}

}  // namespace madrigal::internal
