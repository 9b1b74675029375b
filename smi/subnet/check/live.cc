// The order of a live check, and which of its parts can be made.

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/smi/subnet/sweep/end_port_targets.h"

namespace madrigal::internal {
namespace {

class LiveChecker {
 public:
  LiveChecker(const LiveCheck& live, SubnetMap& map)
      : live_(live), map_(map), subject_{map, Scope(map, live.hosts)} {}

  absl::StatusOr<CheckReport> Run() && {
    // A map that is not whole was made with the SA's help, so there is a master.
    if (live_.is_map_whole && IsHeld(FabricPart::kManagers, "managers")) {
      ASSIGN_OR_RETURN(has_master_, CheckManagers(live_.smp, map_, report_));
    }
    RETURN_IF_ERROR(CheckWhatAManagerSets());
    RETURN_IF_ERROR(LookAgainAtPorts());
    ASSIGN_OR_RETURN(const std::set<PortRef> fdr10_disabled,
                     FindPortsWithFdr10Disabled(live_.smp, map_, report_.findings));
    CheckWhatTheMapShows(subject_, live_.is_map_whole, fdr10_disabled, report_);
    if (!live_.is_map_whole) {
      for (const char* check : {"managers", "rails", "uplinks"}) Omit(check, kHostsReason);
    }
    FinishReport(subject_, report_);
    return std::move(report_);
  }

 private:
  void Omit(const char* check, const char* reason) {
    report_.not_checked.push_back({check, reason});
  }

  // Each returns whether the check can be made, and otherwise says so in the report.
  bool IsHeld(FabricParts parts, const char* check) {
    const bool is_held = (live_.made_up.value_or(0) & parts) == 0;
    if (!is_held) Omit(check, "the file does not hold them");
    return is_held;
  }
  bool IsWanted(const char* check_of_whole_subnet) {
    if (!live_.hosts.empty()) Omit(check_of_whole_subnet, kHostsReason);
    return live_.hosts.empty();
  }

  absl::StatusOr<SaClient> Sa() const {
    if (live_.sa == nullptr || !has_master_)
      return absl::UnavailableError("no master subnet manager answers");
    return *live_.sa;
  }

  // These need the local port to have a LID and to pass more than SMPs.
  absl::Status CheckWhatAManagerSets() {
    const SubnetPort& local = map_.port(map_.origin);
    // A switch's base port 0 has no state of its own.
    const bool has_state = map_.origin.port != 0 || map_.nodes[map_.origin.node].enhanced_port0;
    if (!IsUnicast(local.lid) || (has_state && StateOf(local) != PortState::kActive)) {
      for (const char* check :
           {"forwarding", "credit loops", "multicast", "partitions", "counters", "firmware"})
        Omit(check, "the local port is not Active");
      subject_.scope.AddShortestPaths(map_);
      return live_.smp.Pause(live_.interval);
    }
    RETURN_IF_ERROR(CheckRoutes());
    if (IsWanted("multicast") && IsHeld(FabricPart::kRoutes | FabricPart::kGroups, "multicast"))
      CheckMulticast(live_, Sa(), map_, report_);
    if (IsHeld(FabricPart::kPartitions, "partitions"))
      RETURN_IF_ERROR(CheckPartitions(live_.smp, subject_, report_));
    CounterSample sample;
    if (IsHeld(FabricPart::kCounters, "counters")) {
      ASSIGN_OR_RETURN(sample, SampleCountersTwice());
    }
    if (live_.vendor == nullptr || !IsHeld(FabricPart::kFirmware, "firmware"))
      return absl::OkStatus();
    return NoteMixedFirmware(*live_.vendor, live_.p_key, subject_, sample, report_);
  }

  absl::Status CheckRoutes() {
    const bool wants_loops =
        IsWanted("credit loops") && IsHeld(FabricPart::kRoutes, "credit loops");
    if (!IsHeld(FabricPart::kRoutes, "forwarding")) {
      subject_.scope.AddShortestPaths(map_);
      return absl::OkStatus();
    }
    std::vector<Destination> destinations = DestinationsIn(map_);
    std::erase_if(destinations, [&](const Destination& each) {
      return !live_.hosts.empty() && (each.port.port == 0 || !subject_.scope.Includes(each.port));
    });
    ASSIGN_OR_RETURN(const ForwardingTables tables,
                     ForwardingTables::Read(live_.smp, map_, destinations));
    if (!live_.hosts.empty()) subject_.scope.AddRoutes(map_, tables, destinations);
    CheckForwarding(subject_, tables, destinations, report_.findings);
    if (!wants_loops) return absl::OkStatus();
    CheckCreditLoops(
        live_.smp,
        live_.made_up ? absl::NotFoundError("a file does not hold the paths' SLs") : Sa(), subject_,
        tables, std::move(destinations), report_);
    return absl::OkStatus();
  }

  // It comes after the sweeps by SMP, whose own losses would count. Returns the second sample.
  absl::StatusOr<CounterSample> SampleCountersTwice() {
    CounterReader reader(live_.perf, map_, {}, live_.p_key);
    const CounterRequest request{.includes = [&](PortRef ref) {
      const std::optional<PortState> state = StateOf(map_.port(ref));
      return ref.port != 0 && state > PortState::kDown && IsUnicast(map_.end_port(ref).lid) &&
             (map_.nodes[ref.node].is_switch() || state == PortState::kActive) &&
             subject_.scope.Includes(ref);
    }};
    const Instant start = live_.smp.now();
    ASSIGN_OR_RETURN(const CounterSample first, reader.Read(request));
    RETURN_IF_ERROR(live_.smp.Pause(live_.interval));
    const Duration between = live_.smp.now() - start;
    ASSIGN_OR_RETURN(CounterSample second, reader.Read(request));
    ASSIGN_OR_RETURN(const std::set<PortRef> out_of_reach,
                     FindPortsOutOfReach(live_.smp, map_, second));
    CheckCounters(first, second, out_of_reach, map_, report_);
    NoteCountedErrors(subject_, first, second, report_);
    NoteCongestion(subject_, first, second, between, report_);
    return second;
  }

  // A port that was only on its way up is not stuck.
  absl::Status LookAgainAtPorts() {
    return live_.smp.Run([&](SmpBatch& batch) {
      EndPortTargets targets(batch, map_);
      for (const PortRef ref : PortsShortOfActive(map_)) {
        batch.Get<PortInfo>(targets.For(ref), {.modifier = ref.port},
                            [this, ref](const absl::StatusOr<PortInfo>& info) {
                              if (info.ok()) map_.nodes[ref.node].ports[ref.port].info = *info;
                            });
      }
    });
  }

  const LiveCheck& live_;
  SubnetMap& map_;
  Subject subject_;
  CheckReport report_;
  bool has_master_ = true;
};

}  // namespace

absl::StatusOr<CheckReport> CheckLive(const LiveCheck& live, SubnetMap& map) {
  TRACE_CALL(kSmi);
  if (!map.origin || !RouteTo(map, map.origin).ok())
    return absl::FailedPreconditionError("a live check needs a discovered map, not a saved one");
  return LiveChecker(live, map).Run();
}

}  // namespace madrigal::internal
