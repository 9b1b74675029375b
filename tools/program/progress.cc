#include "madrigal/tools/program/progress.h"

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <utility>

#include <fmt/format.h>

namespace madrigal::cli {
namespace {

constexpr uint64_t kBarWidth = 24;
// By the real clock, since virtual time reports progress as fast as it can.
constexpr std::chrono::milliseconds kRedrawInterval(90);

size_t shown_width = 0;

}  // namespace

std::function<void(uint64_t, uint64_t)> ProgressBar(std::string activity) {
  using Clock = std::chrono::steady_clock;
  if (isatty(STDERR_FILENO) == 0) return nullptr;
  return [activity = std::move(activity), drawn = Clock::now()](uint64_t done,
                                                                uint64_t total) mutable {
    if (Clock::now() - drawn < kRedrawInterval || total == 0) return;
    drawn = Clock::now();
    const std::string line =
        fmt::format("{} [{:<{}}] {} of {}", activity, std::string(kBarWidth * done / total, '#'),
                    kBarWidth, done, total);
    std::fputs(fmt::format("\r{:<{}}", line, shown_width).c_str(), stderr);
    shown_width = std::max(shown_width, line.size());
  };
}

void ClearProgress() {
  if (shown_width > 0)
    std::fputs(fmt::format("\r{:{}}\r", "", std::exchange(shown_width, 0)).c_str(), stderr);
}

}  // namespace madrigal::cli
