#include "madrigal/tools/program/utc.h"

#include <array>
#include <chrono>

#include <fmt/format.h>

namespace madrigal::cli {

std::string UtcNow() {
  const auto now = std::chrono::system_clock::now();
  const time_t seconds = std::chrono::system_clock::to_time_t(now);
  tm utc{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T", gmtime_r(&seconds, &utc));
  return fmt::format("{}.{:03}Z", text.data(),
                     now.time_since_epoch() / std::chrono::milliseconds(1) % 1000);
}

}  // namespace madrigal::cli
