#include "madrigal/tools/daemon/metrics/watcher.h"

namespace madrigal::daemon {

using namespace internal;

namespace {

constexpr Duration kReopenInterval = std::chrono::seconds(2);

}  // namespace

Watcher::Watcher(Al al, Options options)
    : al_(std::move(al)),
      options_(std::move(options)),
      monitor_(options_.intervals, options_.names) {}

Watcher::~Watcher() {
  std::unique_lock lock(mutex_);
  is_stopping_ = true;
  const std::optional<Port> port = port_;
  lock.unlock();
  wake_.notify_all();
  if (port) port->pd().Destroy().IgnoreError();
  thread_.join();
}

std::shared_ptr<const MonitorSnapshot> Watcher::snapshot() const {
  const std::scoped_lock lock(mutex_);
  return snapshot_;
}

uint64_t Watcher::trap_count() const {
  const std::scoped_lock lock(mutex_);
  return trap_count_;
}

void Watcher::Run() {
  for (uint64_t traps_seen = 0;;) {
    absl::Status status = monitor_.is_attached() ? absl::OkStatus() : Attach();
    const Duration step = monitor_.Step();
    const Duration rest = monitor_.is_attached() ? step : kReopenInterval;
    auto snapshot = std::make_shared<const MonitorSnapshot>(monitor_.Snapshot());
    status.Update(snapshot->topology.last_status);
    status.Update(snapshot->counters.last_status);
    std::unique_lock lock(mutex_);
    if (is_stopping_) return;
    LogIfNew(status);
    snapshot_ = std::move(snapshot);
    // One trap is enough to bring the next discovery forward.
    wake_.wait_for(lock, rest, [&] {
      return is_stopping_ || (trap_count_ != traps_seen && !monitor_.suspects_change());
    });
    if (is_stopping_) return;
    if (std::exchange(traps_seen, trap_count_) != trap_count_) monitor_.NoteChange();
  }
}

absl::Status Watcher::Attach() {
  PortChoice choice = options_.port;
  choice.prefers_qp0 = true;
  ASSIGN_OR_RETURN(const Port port, Port::Open(al_, choice));
  std::optional<Port>
      earlier;  // Dropping it may wait for the loop, so that is done without the lock.
  {
    const std::scoped_lock lock(mutex_);
    if (is_stopping_) return absl::CancelledError("stopping");
    earlier = std::exchange(port_, port);
  }
  ASSIGN_OR_RETURN(
      SmpQueryService smp,
      SmpQueryService::Create(port.pd(), port.number(), port.pool_key(), options_.m_keys, {}));
  ASSIGN_OR_RETURN(PerfQueryService perf,
                   PerfQueryService::Create(port.pd(), port.number(), port.pool_key(), {}));
  ASSIGN_OR_RETURN(const SaClient sa, port.OpenSaClient());
  subscriptions_.clear();
  for (const Trap trap : {Trap::kPortInService, Trap::kPortOutOfService, Trap::kLinkStateChanged}) {
    ASSIGN_OR_RETURN(subscriptions_.emplace_back(),
                     sa.Subscribe(trap, [this](const Notice&) { NoteTrap(); }));
  }
  monitor_.Attach(std::move(smp), std::move(perf));
  return absl::OkStatus();
}

void Watcher::NoteTrap() {
  const std::scoped_lock lock(mutex_);
  ++trap_count_;
  wake_.notify_all();
}

void Watcher::LogIfNew(const absl::Status& status) {
  if (std::exchange(logged_, status) == status) return;
  options_.log(status.ok() ? "metrics: sweeping again"
                           : "metrics: cannot sweep: " + Message(status));
}

}  // namespace madrigal::daemon
