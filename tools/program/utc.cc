#include "madrigal/tools/program/utc.h"

#include <array>
#include <chrono>

#include <fmt/format.h>

namespace madrigal::cli {

std::string Utc(std::chrono::system_clock::time_point time) {
  const int64_t wall_time = time.time_since_epoch() / std::chrono::nanoseconds(1);
  const time_t seconds = wall_time / 1'000'000'000;
  tm utc{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T", gmtime_r(&seconds, &utc));
  return fmt::format("{}.{:03}Z", text.data(), wall_time / 1'000'000 % 1000);
}

}  // namespace madrigal::cli
