#include "madrigal/smi/subnet/monitor/monitor.h"

#include "madrigal/smi/subnet/formats/name_map.h"
#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/smi/subnet/sweep/discovery.h"

namespace madrigal::internal {
namespace {

// So that a flapping link's traps cannot keep it sweeping.
constexpr Duration kRestMin = std::chrono::seconds(1);
constexpr Duration kFirstRecheck = std::chrono::seconds(2);

// No trap says that a port has gone on to Active, or that a node answers again.
bool IsSettled(const SubnetMap& map) {
  const auto is_on_its_way = [](const SubnetPort& port) {
    return port.peer && (StateOf(port) == PortState::kInit || StateOf(port) == PortState::kArmed);
  };
  return map.gaps.empty() && std::ranges::none_of(map.nodes, [&](const SubnetNode& node) {
           return std::ranges::any_of(node.ports, is_on_its_way);
         });
}

void AddFigures(const QueryService& query_service, MonitorSnapshot& snapshot) {
  const MadCounters counters = query_service.counters();
  snapshot.sent += counters.sent;
  snapshot.retries += counters.retries;
  snapshot.timeouts += counters.timeouts;
  const LatencyHistogram& latencies = query_service.latencies();
  for (size_t index = 0; index < latencies.counts.size(); ++index)
    snapshot.latencies.counts[index] += latencies.counts[index];
  snapshot.latencies.sum += latencies.sum;
}

}  // namespace

void Monitor::Attach(SmpQueryService smp, PerfQueryService perf) {
  if (smp_) AddFigures(*smp_, figures_);
  if (perf_) AddFigures(*perf_, figures_);
  reader_.reset();
  smp_ = std::move(smp);
  perf_ = std::move(perf);
  NoteChange();
}

Duration Monitor::Step() {
  if (!smp_) return kRestMin;
  if (const Instant started = smp_->now(); started >= TopologyDue()) {
    if (std::exchange(suspects_change_, false)) recheck_.reset();
    Record(figures_.topology, started, RefreshTopology());
    last_refresh_ = smp_->now();
  }
  if (const Instant started = smp_->now(); reader_ && started >= counters_due_) {
    Record(figures_.counters, started, PollCounters());
    // A sweep that takes longer than the interval still leaves the fabric some rest.
    counters_due_ = std::max(started + intervals_.counters, smp_->now() + intervals_.counters / 4);
  }
  const Instant due = reader_ ? std::min(TopologyDue(), counters_due_) : TopologyDue();
  return std::max(due - smp_->now(), Duration::zero());
}

Instant Monitor::TopologyDue() const {
  if (!last_refresh_) return {};
  Duration rest = std::min(intervals_.topology, recheck_.value_or(Duration::max()));
  // A subnet that is still coming up sends no trap to a port that has no LID.
  if (!figures_.topology.last_status.ok() || !figures_.counters.last_status.ok())
    rest = std::min(rest, intervals_.counters);
  if (suspects_change_) rest = std::min(rest, std::max(kRestMin, figures_.topology.last_duration));
  return *last_refresh_ + rest;
}

absl::Status Monitor::RefreshTopology() {
  if (!smp_ || !perf_) return absl::FailedPreconditionError("it has no port");
  absl::StatusOr<SubnetMap> map = Discover(*smp_);
  if (!map.ok()) {
    history_.NoteMap({}, smp_->now());  // No port's state is known any longer.
    return map.status();
  }
  map_ = *std::move(map);
  ApplyNames(names_, map_);
  reader_.emplace(*perf_, map_);
  history_.NoteMap(map_, smp_->now());
  figures_.node_count = map_.nodes.size();
  figures_.gap_count = map_.gaps.size();
  const Duration next = recheck_ ? std::min(2 * *recheck_, intervals_.topology) : kFirstRecheck;
  recheck_ = IsSettled(map_) ? std::nullopt : std::optional(next);
  return absl::OkStatus();
}

absl::Status Monitor::PollCounters() {
  const absl::StatusOr<CounterSample> sample = ReadCounters();
  if (!sample.ok()) {
    history_.NoteSample(map_, {});
    return sample.status();
  }
  if (history_.NoteSample(map_, *sample)) NoteChange();
  return absl::OkStatus();
}

absl::StatusOr<CounterSample> Monitor::ReadCounters() {
  if (!reader_ || !IsUnicast(map_.port(map_.origin).lid) ||
      StateOf(map_.port(map_.origin)) != PortState::kActive)
    return absl::UnavailableError("the local port is not Active");
  return reader_->Read(
      {.traffic = true, .includes = [this](PortRef ref) { return history_.Knows(map_, ref); }});
}

void Monitor::Record(SweepRecord& record, Instant started, const absl::Status& status) {
  const Instant now = smp_ ? smp_->now() : started;
  ++record.count;
  record.last_status = status;
  record.last_duration = now - started;
  if (status.ok()) record.last_success = now;
  if (!status.ok()) ++record.failures;
}

MonitorSnapshot Monitor::Snapshot() const {
  MonitorSnapshot snapshot = figures_;
  snapshot.ports = history_.Records();
  if (smp_) AddFigures(*smp_, snapshot);
  if (perf_) AddFigures(*perf_, snapshot);
  return snapshot;
}

}  // namespace madrigal::internal
