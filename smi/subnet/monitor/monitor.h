// Keeps watch on a subnet: maps it now and then, and reads its counters and asks its managers more
// often. It sends only Gets.
#pragma once

#include "madrigal/smi/subnet/monitor/firmware_list.h"
#include "madrigal/smi/subnet/monitor/host_routes.h"
#include "madrigal/smi/subnet/monitor/port_history.h"
#include "madrigal/smi/subnet/names.h"

namespace madrigal::internal {

struct MonitorSettings {
  Duration counter_interval = std::chrono::seconds(15);
  Duration topology_interval = std::chrono::minutes(5);
  NameMap names{};
  bool asks_managers = true;
  // With any, it follows these hosts and reads only the counters of their links.
  std::string only_hosts{};
};

struct MonitorServices {
  SmpQueryService smp;
  PerfQueryService perf;
  std::optional<PerfQueryService> vendor{};  // For kMellanoxClass. Without it, no firmware is read.
};

// For one thread at a time, which is why its sweeps never overlap.
class Monitor {
 public:
  explicit Monitor(MonitorSettings options);

  // Again after the services have been destroyed. All that it has learned is kept.
  void Attach(MonitorServices services);
  bool is_attached() const { return services_ && services_->smp.service().alive(); }
  // For when there are no services to be had.
  void NoteNoPort(const absl::Status& cause, Instant now);

  // The subnet has probably changed, as after a trap.
  void NoteChange() { suspects_change_ = true; }
  // As HostRoutes::Follow().
  void FollowHosts(const std::string& hosts, Instant now) { routes_.Follow(hosts, now); }

  // Both block, and need the services. Step() runs the sweeps that are due, and returns how long it
  // is until the next. MeasureOnce() is for use in its place, and reads the counters twice.
  Duration Step();
  absl::Status MeasureOnce();

  MonitorSnapshot Snapshot();

 private:
  Instant now() const { return services_->smp.now(); }
  Instant TopologyDue() const;
  Instant NextDue() const;
  void SweepTopology();
  void SweepCounters(bool may_give_up);
  void SweepManagers();
  void RefreshRoutes();
  void RefreshFirmware();
  void ListPorts();
  void Adopt(SubnetMap map, Instant now);
  absl::StatusOr<CounterSample> ReadCounters(bool may_give_up);
  bool IsWatched(PortRef ref) const;
  void Record(SweepRecord& record, Instant started, const absl::Status& status);

  const MonitorSettings options_;
  std::optional<MonitorServices> services_;
  SubnetMap map_;
  std::optional<MapLabels> labels_{map_};
  absl::Status map_status_;  // Why the map shows nothing beyond the local port.
  std::optional<CounterReader> reader_;
  PortHistory history_;
  HostRoutes routes_;
  FirmwareList firmware_;
  std::optional<PortKey> last_master_;
  MonitorSnapshot figures_;  // With only the earlier services' requests.
  bool ports_are_listed_ = true;
  bool firmware_is_due_ = false;
  uint64_t left_at_stall_ = 0;  // The questions of the last poll that stayed unanswered for long.

  bool suspects_change_ = true;
  std::optional<Instant> last_refresh_;  // When it ended.
  // The rest before another look at a subnet that has not settled.
  std::optional<Duration> recheck_;
  Instant counters_due_;
  Instant managers_due_;
};

}  // namespace madrigal::internal
