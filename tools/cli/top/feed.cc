#include "madrigal/tools/cli/top/feed.h"

namespace madrigal::cli {
namespace {

constexpr std::chrono::milliseconds kLookInterval(200);

}  // namespace

Feed::~Feed() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  stop_.notify_all();
  thread_.join();
}

std::optional<absl::StatusOr<Readings>> Feed::Take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(latest_, std::nullopt);
}

void Feed::Run() {
  const auto version_of = [](const absl::StatusOr<Readings>& readings) {
    return readings.ok() ? std::pair(readings->monitor.started, readings->monitor.revision)
                         : std::pair<int64_t, uint64_t>();
  };
  for (std::pair<int64_t, uint64_t> known;;) {
    absl::StatusOr<Readings> readings = ask_({.hosts = hosts_, .count_max = 0});
    const bool is_new = !readings.ok() || version_of(readings) != known;
    if (is_new && readings.ok()) readings = FetchReadings(ask_, hosts_);
    known = version_of(readings);
    std::unique_lock lock(mutex_);
    if (is_new) latest_ = std::move(readings);
    if (stop_.wait_for(lock, kLookInterval, [this] { return is_stopping_; })) return;
  }
}

}  // namespace madrigal::cli
