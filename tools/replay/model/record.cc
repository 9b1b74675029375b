#include "madrigal/tools/replay/model/record.h"

#include <fmt/format.h>

namespace madrigal::replay {

using namespace std::chrono_literals;

std::string ToString(const Position& position) {
  if (position.line == 0) return fmt::format("record {}", position.record);
  return position.column > 1 ? fmt::format("line {}:{}", position.line, position.column)
                             : fmt::format("line {}", position.line);
}

std::string ToString(const Thread& thread) {
  if (thread.cpu) return fmt::format("0/cpu{}", *thread.cpu);
  return thread.is_hex ? fmt::format("{:X}", thread.id) : std::to_string(thread.id);
}

std::string TimeOf(const Moment& moment) {
  if (!moment.time) return {};
  const Duration time = moment.time->since_epoch;
  const std::string fraction =
      fmt::format("{:09}", (time % 1s).count()).substr(0, moment.time->digits);
  return fmt::format("{:02}:{:02}:{:02}.{}", time / 1h % 24, time / 1min % 60, time / 1s % 60,
                     fraction);
}

Duration Between(const Moment& earlier, const Moment& later) {
  return earlier.time && later.time ? later.time->since_epoch - earlier.time->since_epoch
                                    : Duration::zero();
}

std::string ToText(Duration duration) {
  const double seconds = std::chrono::duration<double>(duration).count();
  if (duration >= 100s) return fmt::format("{:.0f} s", seconds);
  if (duration >= 999500us) return fmt::format("{:.3g} s", seconds);
  if (duration >= 999500ns || duration <= 0s)
    return fmt::format("{:.3g} ms", std::max(seconds, 0.0) * 1e3);
  return fmt::format("{:.3g} us", seconds * 1e6);
}

std::string Grouped(uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", Grouped(number / 1000), number % 1000);
}

std::string Some(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", Grouped(count), noun, count == 1 ? "" : "s");
}

Evidence Evidence::Of(const LogRecord& record) {
  constexpr size_t kTextBytesMax = 300;
  std::string text(record.function.substr(0, kTextBytesMax));
  if (!text.empty()) text += record.text.empty() ? "()" : "(): ";
  return {record.moment, text.append(record.text.substr(0, kTextBytesMax))};
}

std::string_view ToString(Severity severity) {
  constexpr std::array<std::string_view, 3> kNames{"error", "warning", "note"};
  return kNames[Raw(severity)];
}

}  // namespace madrigal::replay
