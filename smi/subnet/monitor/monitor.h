// Keeps watch on a subnet: maps it now and then, and reads its counters more often. It sends only
// Gets.
#pragma once

#include "madrigal/smi/subnet/monitor/port_history.h"
#include "madrigal/smi/subnet/names.h"

namespace madrigal::internal {

struct SweepRecord {
  uint64_t count = 0;
  uint64_t failures = 0;
  std::optional<Instant> last_success;  // When it ended.
  Duration last_duration{};
  absl::Status last_status;
};

struct MonitorSnapshot {
  std::vector<PortRecord> ports;
  size_t node_count = 0;
  size_t gap_count = 0;
  SweepRecord topology;
  SweepRecord counters;
  // Of the monitor's own requests.
  uint64_t sent = 0;
  uint64_t retries = 0;
  uint64_t timeouts = 0;
  LatencyHistogram latencies;
};

struct MonitorIntervals {
  Duration counters = std::chrono::seconds(15);
  Duration topology = std::chrono::minutes(5);
};

// For one thread at a time, which is why its sweeps never overlap.
class Monitor {
 public:
  explicit Monitor(MonitorIntervals intervals, NameMap names = {})
      : intervals_(intervals), names_(std::move(names)) {}

  // Again after the adapter has gone and come back. All that it has learned is kept.
  void Attach(SmpQueryService smp, PerfQueryService perf);
  bool is_attached() const { return smp_ && smp_->service().alive(); }

  // The subnet has probably changed, as after a trap.
  void NoteChange() { suspects_change_ = true; }
  bool suspects_change() const { return suspects_change_; }

  // Blocks while it runs the sweeps that are due. Returns how long it is until the next.
  Duration Step();
  MonitorSnapshot Snapshot() const;

 private:
  Instant TopologyDue() const;
  absl::Status RefreshTopology();
  absl::Status PollCounters();
  absl::StatusOr<CounterSample> ReadCounters();
  void Record(SweepRecord& record, Instant started, const absl::Status& status);

  const MonitorIntervals intervals_;
  const NameMap names_;
  std::optional<SmpQueryService> smp_;
  std::optional<PerfQueryService> perf_;
  SubnetMap map_;
  std::optional<CounterReader> reader_;
  PortHistory history_;
  MonitorSnapshot figures_;  // With no ports, and with only the earlier surveyors' requests.
  bool suspects_change_ = true;
  std::optional<Instant> last_refresh_;  // When it ended.
  std::optional<Duration>
      recheck_;  // The rest before another look at a subnet that has not settled.
  Instant counters_due_;
};

}  // namespace madrigal::internal
