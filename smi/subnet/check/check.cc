#include "madrigal/smi/subnet/check/check.h"

#include <map>

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/check/end_port_targets.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

// Returns whether the check can be made, and otherwise says so in the report.
bool HasOrNotesLack(const LiveCheck& live, PartSet parts, const char* check, CheckReport& report) {
  if ((live.made_up & parts) != 0)
    report.not_checked.push_back({check, "the file does not hold them"});
  return (live.made_up & parts) == 0;
}

// A port that was only on its way up is not stuck.
absl::Status LookAgainAtPorts(SmpQueryService& smp, SubnetMap& map) {
  return smp.Run([&](SmpBatch& batch) {
    EndPortTargets targets(batch, map);
    for (const PortRef ref : PortsShortOfActive(map)) {
      batch.Get<PortInfo>(targets.For(ref), {.modifier = ref.port},
                          [&map, ref](const absl::StatusOr<PortInfo>& info) {
                            if (info.ok()) map.nodes[ref.node].ports[ref.port].info = *info;
                          });
    }
  });
}

// It comes after the sweeps by SMP, whose own losses would count.
absl::Status SampleCountersTwice(const LiveCheck& live, const SubnetMap& map, CheckReport& report) {
  CounterReader reader(live.perf, map, {}, live.p_key);
  const CounterRequest request{.includes = [&](PortRef ref) {
    return ref.port != 0 && StateOf(map.port(ref)) > PortState::kDown &&
           IsUnicast(map.end_port(ref).lid) &&
           (map.nodes[ref.node].is_switch() || StateOf(map.port(ref)) == PortState::kActive);
  }};
  ASSIGN_OR_RETURN(const CounterSample first, reader.Read(request));
  RETURN_IF_ERROR(live.smp.Pause(live.interval));
  ASSIGN_OR_RETURN(const CounterSample second, reader.Read(request));
  ASSIGN_OR_RETURN(const std::set<PortRef> out_of_reach,
                   FindPortsOutOfReach(live.smp, map, second));
  CheckCounters(first, second, out_of_reach, map, report);
  return absl::OkStatus();
}

// These need the local port to have a LID and to pass more than SMPs.
absl::Status CheckWhatAManagerSets(const LiveCheck& live, const SubnetMap& map,
                                   CheckReport& report) {
  const SubnetPort& local = map.port(map.origin);
  // A switch's base port 0 has no state of its own.
  const bool has_state = map.origin.port != 0 || map.nodes[map.origin.node].enhanced_port0;
  if (!IsUnicast(local.lid) || (has_state && StateOf(local) != PortState::kActive)) {
    for (const char* check : {"forwarding", "partitions", "counters"})
      report.not_checked.push_back({check, "the local port is not Active"});
    return live.smp.Pause(live.interval);
  }
  if (HasOrNotesLack(live, Part::kRoutes, "forwarding", report))
    RETURN_IF_ERROR(CheckForwarding(live.smp, map, report.findings));
  if (HasOrNotesLack(live, Part::kPartitions, "partitions", report))
    RETURN_IF_ERROR(CheckPartitions(live.smp, map, report.findings));
  if (!HasOrNotesLack(live, Part::kCounters, "counters", report)) return absl::OkStatus();
  return SampleCountersTwice(live, map, report);
}

void CheckWhatTheMapShows(const SubnetMap& map, const std::set<PortRef>& fdr10_disabled,
                          CheckReport& report) {
  for (const auto check : {CheckGaps, CheckGuids, CheckLids, CheckMtus, CheckPortStates})
    check(map, report.findings);
  CheckRates(map, fdr10_disabled, report);
  std::ranges::sort(report.findings);
}

}  // namespace

CheckReport CheckMap(const SubnetMap& map) {
  TRACE_CALL(kSmi);
  CheckReport report;
  CheckWhatTheMapShows(map, {}, report);
  return report;
}

absl::StatusOr<CheckReport> CheckSubnet(const LiveCheck& live, SubnetMap& map) {
  TRACE_CALL(kSmi);
  if (!map.origin || !RouteTo(map, map.origin).ok())
    return absl::FailedPreconditionError("a live check needs a discovered map, not a saved one");
  CheckReport report;
  if (HasOrNotesLack(live, Part::kManagers, "managers", report))
    RETURN_IF_ERROR(CheckManagers(live.smp, map, report));
  RETURN_IF_ERROR(CheckWhatAManagerSets(live, map, report));
  RETURN_IF_ERROR(LookAgainAtPorts(live.smp, map));
  ASSIGN_OR_RETURN(const std::set<PortRef> fdr10_disabled,
                   FindPortsWithFdr10Disabled(live.smp, map, report.findings));
  CheckWhatTheMapShows(map, fdr10_disabled, report);
  return report;
}

}  // namespace madrigal::internal
