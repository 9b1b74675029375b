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

std::optional<absl::StatusOr<LinkReport>> Feed::Take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(latest_, std::nullopt);
}

void Feed::Run() {
  const auto version_of = [](const absl::StatusOr<LinkReport>& readings) {
    return readings.ok() ? std::pair(readings->monitor.started, readings->monitor.revision)
                         : std::pair<WallTime, uint64_t>();
  };
  for (std::pair<WallTime, uint64_t> known;;) {
    absl::StatusOr<LinkReport> readings = monitor_.QueryLinks(hosts_, /*count_max=*/0);
    const bool is_new = !readings.ok() || version_of(readings) != known;
    if (is_new && readings.ok()) readings = monitor_.QueryLinks(hosts_);
    known = version_of(readings);
    std::unique_lock lock(mutex_);
    if (is_new) latest_ = std::move(readings);
    if (stop_.wait_for(lock, kLookInterval, [this] { return is_stopping_; })) return;
  }
}

}  // namespace madrigal::cli
