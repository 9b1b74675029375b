// Fetches a monitor's readings on a thread of its own, so that a daemon that has stopped cannot
// freeze the screen.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "madrigal/tools/cli/top/readings.h"

namespace madrigal::cli {

class Feed {
 public:
  Feed(const SubnetMonitor& monitor, std::string hosts)
      : monitor_(monitor), hosts_(std::move(hosts)) {}
  ~Feed();

  // What has come since the last call, if anything.
  std::optional<absl::StatusOr<LinkReport>> Take();

 private:
  void Run();

  const SubnetMonitor monitor_;
  const std::string hosts_;
  std::mutex mutex_;
  std::condition_variable stop_;
  bool is_stopping_ = false;
  std::optional<absl::StatusOr<LinkReport>> latest_;
  std::thread thread_{[this] { Run(); }};
};

}  // namespace madrigal::cli
