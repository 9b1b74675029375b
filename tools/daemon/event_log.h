// Logs a monitor's events, but no more than a reader can take.
#pragma once

#include <functional>
#include <string>

#include "madrigal/al/types.h"

namespace madrigal::daemon {

class EventLog {
 public:
  static constexpr int kLinesPerMinuteMax = 60;

  explicit EventLog(std::function<void(const std::string& line)> log) : log_(std::move(log)) {}

  void Add(const std::string& line, Instant now);

 private:
  const std::function<void(const std::string& line)> log_;
  std::optional<Instant> minute_began_;
  int line_count_ = 0;
};

}  // namespace madrigal::daemon
