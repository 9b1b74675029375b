// Runs a monitor on a thread of its own, and keeps its latest snapshot for any other.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "madrigal/ca/port.h"
#include "madrigal/smi/subnet/monitor/monitor.h"

namespace madrigal::daemon {

class Watcher {
 public:
  struct Options {
    PortChoice port;
    MKeys m_keys;
    NameMap names;
    internal::MonitorIntervals intervals;
    std::function<void(const std::string& line)> log;
  };

  Watcher(Al al, Options options);
  // Ends the sweep that is running.
  ~Watcher();

  std::shared_ptr<const internal::MonitorSnapshot> snapshot() const;
  uint64_t trap_count() const;

 private:
  void Run();
  absl::Status Attach();
  void NoteTrap();
  void LogIfNew(const absl::Status& status);

  const Al al_;
  const Options options_;

  // The thread's own.
  internal::Monitor monitor_;
  std::vector<SaRegistration> subscriptions_;
  absl::Status logged_;

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::shared_ptr<const internal::MonitorSnapshot> snapshot_ =
      std::make_shared<internal::MonitorSnapshot>();
  std::optional<Port> port_;
  uint64_t trap_count_ = 0;
  bool is_stopping_ = false;

  std::thread thread_{[this] { Run(); }};
};

}  // namespace madrigal::daemon
