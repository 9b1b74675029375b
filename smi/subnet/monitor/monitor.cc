#include "madrigal/smi/subnet/monitor/monitor.h"

#include "madrigal/smi/subnet/diff.h"
#include "madrigal/smi/subnet/sweep/discovery.h"
#include "madrigal/smi/subnet/sweep/manager_reader.h"

namespace madrigal::internal {
namespace {

// So that a flapping link's traps cannot keep it sweeping.
constexpr Duration kRestMin = std::chrono::seconds(1);
constexpr Duration kFirstRecheck = std::chrono::seconds(2);
// A manager that dies sends no trap.
constexpr Duration kManagerIntervalMax = std::chrono::seconds(5);

// No trap says that a port has gone on to Active, or that a node answers again.
bool IsSettled(const SubnetMap& map) {
  const auto is_on_its_way = [](const SubnetPort& port) {
    return port.peer && (StateOf(port) == PortState::kInit || StateOf(port) == PortState::kArmed);
  };
  return map.gaps.empty() && std::ranges::none_of(map.nodes, [&](const SubnetNode& node) {
           return std::ranges::any_of(node.ports, is_on_its_way);
         });
}

absl::Status LocalPortDownError() { return absl::UnavailableError("the local port is down"); }

absl::Status CheckReach(const SubnetMap& map) {
  if (IsLocalPortDown(map)) return LocalPortDownError();
  if (map.nodes.size() == 1 && !map.gaps.empty())
    return absl::UnavailableError("the node beyond the local port does not answer");
  return absl::OkStatus();
}

absl::Status CheckAnyAnswered(const SubnetMap& map, const CounterSample& sample) {
  absl::Status first_failure;
  for (NodeIndex index = 0; index < sample.size(); ++index) {
    if (index == map.origin.node) continue;
    first_failure.Update(sample[index].status);
    for (const PortReading& reading : sample[index].ports) {
      if (reading.status.ok()) return absl::OkStatus();
      first_failure.Update(reading.status);
    }
  }
  return first_failure.ok() ? first_failure
                            : WithContext("no other node gives its counters", first_failure);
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

void AddFigures(const std::optional<MonitorServices>& services, MonitorSnapshot& snapshot) {
  if (!services) return;
  AddFigures(services->smp, snapshot);
  AddFigures(services->perf, snapshot);
  if (services->vendor) AddFigures(*services->vendor, snapshot);
}

}  // namespace

Monitor::Monitor(MonitorSettings options) : options_(std::move(options)) {
  figures_.counters.interval = options_.counter_interval;
  figures_.topology.interval = options_.topology_interval;
}

void Monitor::Attach(MonitorServices services) {
  AddFigures(services_, figures_);
  reader_.reset();
  services_ = std::move(services);
  last_refresh_.reset();
  NoteChange();
}

void Monitor::NoteNoPort(const absl::Status& cause, Instant now) {
  Adopt({}, now);
  map_status_ = cause;
  figures_.local_link_is_up = false;
}

Duration Monitor::Step() {
  if (now() >= TopologyDue()) SweepTopology();
  if (options_.asks_managers && now() >= managers_due_) SweepManagers();
  RefreshRoutes();
  if (now() >= counters_due_) SweepCounters(/*may_give_up=*/true);
  if (firmware_is_due_ && !suspects_change_) RefreshFirmware();
  return std::max(NextDue() - now(), Duration::zero());
}

absl::Status Monitor::MeasureOnce() {
  SweepTopology();
  RETURN_IF_ERROR(map_status_);
  RefreshRoutes();
  for (const auto& [hosts, links] : routes_.Results()) RETURN_IF_ERROR(links->status);
  SweepCounters(/*may_give_up=*/false);
  RETURN_IF_ERROR(figures_.counters.last_status);
  RETURN_IF_ERROR(services_->perf.Pause(options_.counter_interval));
  SweepCounters(/*may_give_up=*/false);
  return figures_.counters.last_status;
}

Instant Monitor::TopologyDue() const {
  if (!last_refresh_) return {};
  Duration rest = std::min(options_.topology_interval, recheck_.value_or(Duration::max()));
  // A subnet that is still coming up sends no trap to a port that has no LID.
  if (!map_status_.ok() || !figures_.counters.last_status.ok())
    rest = std::min(rest, options_.counter_interval);
  if (suspects_change_) rest = std::min(rest, std::max(kRestMin, figures_.topology.last_duration));
  return *last_refresh_ + rest;
}

Instant Monitor::NextDue() const {
  Instant due = std::min(TopologyDue(), counters_due_);
  if (options_.asks_managers) due = std::min(due, managers_due_);
  return map_status_.ok() ? std::min(due, routes_.due().value_or(due)) : due;
}

void Monitor::SweepTopology() {
  const Instant started = now();
  if (std::exchange(suspects_change_, false)) {
    recheck_.reset();
    // A link that is already back shows only in its counters.
    counters_due_ = started;
  }
  absl::StatusOr<SubnetMap> map = Discover(services_->smp);
  const absl::Status status = map.status();
  if (map.ok()) {
    figures_.node_count = map->nodes.size();
    figures_.gap_count = map->gaps.size();
  }
  map_status_ = map.ok() ? CheckReach(*map) : status;
  Adopt(std::move(map).value_or(SubnetMap()), now());
  reader_.emplace(services_->perf, map_);
  const bool lacks_master = figures_.managers && figures_.managers->masters.empty();
  const Duration next =
      recheck_ ? std::min(2 * *recheck_, options_.topology_interval) : kFirstRecheck;
  recheck_ = IsSettled(map_) && !lacks_master ? std::nullopt : std::optional(next);
  managers_due_ = started;
  firmware_is_due_ = true;
  Record(figures_.topology, started, status);
  last_refresh_ = now();
}

void Monitor::Adopt(SubnetMap map, Instant now) {
  if (!CompareMaps(map_, map).empty()) {
    if (routes_.due()) routes_.NoteChange(now);
    // Counted later, the down that came with the change would seem to be a further flap.
    counters_due_ = now;
  }
  reader_.reset();
  map_ = std::move(map);
  history_.NoteMap(labels_.emplace(map_, options_.names), now);
  if (map_.origin) figures_.local_port = KeyOf(map_, map_.origin);
  figures_.local_link_is_up = map_.origin ? std::optional(!IsLocalPortDown(map_)) : std::nullopt;
  ports_are_listed_ = false;
}

void Monitor::SweepManagers() {
  ManagerCensus census;
  const auto take = [&](PortRef ref, const absl::StatusOr<SmInfo>& info) {
    if (info.ok() && info->Get(SmInfo::kState) == SmState::kMaster) {
      census.masters.push_back({labels_->Of(ref), map_.port(ref).lid});
    } else {
      ++(info.ok() ? census.standby_count : census.silent_count);
    }
  };
  const bool is_known = map_status_.ok() && AskManagers(services_->smp, map_, take).ok();
  managers_due_ = now() + std::min(options_.counter_interval, kManagerIntervalMax);
  const std::optional<ManagerCensus> before = std::exchange(figures_.managers, std::nullopt);
  if (!is_known) return;
  std::ranges::sort(census.masters, {}, [](const auto& master) { return master.port.key(); });
  // Its successor may be on a port that the map does not know as a manager's.
  if (census.masters.empty() && before && !before->masters.empty()) NoteChange();
  if (census.masters.size() == 1) {
    const PortKey master = census.masters[0].port.key();
    if (std::exchange(last_master_, master).value_or(master) != master)
      ++figures_.master_change_count;
  }
  figures_.managers = std::move(census);
}

void Monitor::RefreshRoutes() {
  if (!options_.only_hosts.empty()) routes_.Follow(options_.only_hosts, now());
  if (!map_status_.ok() || now() < routes_.due().value_or(Instant::max())) return;
  ListPorts();
  routes_.Refresh(services_->smp, {*labels_, *figures_.ports, options_.names});
  ++figures_.revision;
}

void Monitor::SweepCounters(bool may_give_up) {
  const Instant started = now();
  absl::StatusOr<CounterSample> sample = ReadCounters(may_give_up);
  const absl::Status status = sample.ok() ? CheckAnyAnswered(map_, *sample) : sample.status();
  if (history_.NoteSample(map_, std::move(sample).value_or(CounterSample()))) NoteChange();
  ports_are_listed_ = false;
  Record(figures_.counters, started, status);
  // A sweep that takes longer than the interval still leaves the fabric some rest.
  counters_due_ =
      std::max(started + options_.counter_interval, now() + options_.counter_interval / 4);
}

absl::StatusOr<CounterSample> Monitor::ReadCounters(bool may_give_up) {
  RETURN_IF_ERROR(map_status_);
  ASSIGN_OR_RETURN(const PortAttributes local, services_->perf.QueryLocalPort());
  if (local.state != StateOf(map_.port(map_.origin))) NoteChange();
  if (local.state == PortState::kDown) return LocalPortDownError();
  if (local.state != PortState::kActive || !IsUnicast(map_.port(map_.origin).lid))
    return absl::UnavailableError("the local port has a link, but is not Active");
  // Nodes that newly fail to answer have probably been cut off. A discovery tells that far sooner
  // than a timeout from each.
  const auto gives_up = [this, left_before = std::exchange(left_at_stall_, 0)](uint64_t left) {
    left_at_stall_ = left;
    if (left > left_before) NoteChange();
    // With more, some nodes may not even have been asked yet.
    return left > left_before || left < QueryBatch::kRequestsOpenMax;
  };
  return reader_->Read({.traffic = true, .includes = std::bind_front(&Monitor::IsWatched, this)},
                       may_give_up ? gives_up : CounterReader::GivesUp());
}

bool Monitor::IsWatched(PortRef ref) const {
  if (!history_.Knows(map_, ref)) return false;
  if (options_.only_hosts.empty() || routes_.Includes(KeyOf(map_, ref))) return true;
  const PortRef peer = map_.port(ref).peer;
  return peer && routes_.Includes(KeyOf(map_, peer));
}

void Monitor::RefreshFirmware() {
  if (!services_->vendor || !map_status_.ok() || !figures_.counters.last_status.ok()) return;
  const Instant stale = now() - options_.topology_interval;
  firmware_is_due_ = !firmware_.Refresh(*services_->vendor, *labels_, stale).ok();
  figures_.firmware = std::make_shared<const std::vector<NodeFirmware>>(firmware_.List());
}

void Monitor::Record(SweepRecord& record, Instant started, const absl::Status& status) {
  ++record.count;
  record.last_status = status;
  record.last_duration = now() - started;
  if (status.ok()) record.last_success = now();
  if (!status.ok()) ++record.failures;
}

void Monitor::ListPorts() {
  if (std::exchange(ports_are_listed_, true)) return;
  figures_.ports = std::make_shared<const PortList>(history_.List());
  const auto is_unread = [](const PortStatus& port) {
    return port.state == PortState::kActive && port.has_counter.none();
  };
  figures_.unread_port_count =
      static_cast<size_t>(std::ranges::count_if(*figures_.ports, is_unread));
  ++figures_.revision;
}

MonitorSnapshot Monitor::Snapshot() {
  ListPorts();
  MonitorSnapshot snapshot = figures_;
  snapshot.sees_beyond_local_port = map_status_.ok() && map_.origin;
  snapshot.blindness = map_status_;
  snapshot.blindness.Update(figures_.counters.last_status);
  if (!map_status_.ok()) snapshot.managers.reset();
  snapshot.host_links = routes_.Results();
  AddFigures(services_, snapshot);
  return snapshot;
}

}  // namespace madrigal::internal
