// Runs a monitor on a thread of its own, and keeps its latest snapshot and its events for any
// other.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "madrigal/ca/port.h"
#include "madrigal/ca/remote/monitor_source.h"
#include "madrigal/smi/subnet/events/event_tracker.h"
#include "madrigal/smi/subnet/monitor/monitor.h"
#include "madrigal/tools/monitor/event_history.h"
#include "madrigal/tools/program/utc.h"

namespace madrigal::cli {

struct WatchOptions {
  PortChoice port{};
  MKeys m_keys{};
  internal::SweepOptions sweep{};
  internal::MonitorOptions monitor{};
  bool reads_firmware = false;
  // It subscribes to the SA's traps and follows the local port, so another thread must run the
  // loop. Otherwise it sends only Gets.
  bool follows_changes = true;
  // These run on the watcher's thread. Either may be left out.
  std::function<void(const std::string& line)> log{};
  std::function<void(const remote::FabricEvent& event)> on_news{};
};

absl::StatusOr<internal::MonitorServices> OpenMonitorServices(const Port& port,
                                                              const WatchOptions& options);

class Watcher : public remote::MonitorSource {
 public:
  Watcher(const Loop& loop, Al al, WatchOptions options);
  // Ends the sweep that is running.
  ~Watcher() override;

  std::shared_ptr<const internal::MonitorSnapshot> snapshot() const;
  uint64_t trap_count() const;

  absl::StatusOr<remote::QueryLinks::Answer> Ask(const remote::QueryLinks& query) override;
  absl::StatusOr<remote::QueryEvents::Answer> Ask(const remote::QueryEvents& query) override;

 private:
  // What other threads have left for the watcher's.
  struct Inbox {
    bool is_urgent = false;
    bool suspects_change = false;
    std::vector<Notice> notices;
    std::set<std::string> hosts;
  };

  void Run();
  void Deliver(const Inbox& inbox);
  absl::Status Attach();
  absl::Status OpenPort();
  void FollowChanges(const Port& port);
  void OnNotice(const Notice& notice);
  void OnPnpEvent(const PnpEvent& event);
  void Publish();
  void Log(const std::string& line) const;
  remote::MonitorState State() const;

  const Loop loop_;
  const Al al_;
  const WatchOptions options_;

  // The thread's own.
  internal::Monitor monitor_{options_.monitor};
  internal::EventTracker tracker_;
  absl::Status logged_;
  SaRegistration subscription_;
  PnpRegistration pnp_;

  // The loop's callbacks take it, so nothing that waits for the loop is done with it held.
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::shared_ptr<const internal::MonitorSnapshot> snapshot_ =
      std::make_shared<internal::MonitorSnapshot>(monitor_.Snapshot());
  remote::MonitorState own_state_{.started = WallTimeNow()};  // What no snapshot holds.
  EventHistory history_{own_state_.started};
  std::shared_ptr<const Port> port_;
  std::shared_ptr<const std::vector<MadService>> services_;
  Inbox inbox_;
  uint64_t trap_count_ = 0;
  bool is_stopping_ = false;

  std::thread thread_{[this] { Run(); }};
};

}  // namespace madrigal::cli
