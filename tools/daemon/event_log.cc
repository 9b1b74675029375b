#include "madrigal/tools/daemon/event_log.h"

namespace madrigal::daemon {

void EventLog::Add(const std::string& line, Instant now) {
  if (!minute_began_ || now - *minute_began_ >= std::chrono::minutes(1)) {
    minute_began_ = now;
    line_count_ = 0;
  }
  if (line_count_ > kLinesPerMinuteMax) return;
  log_(line_count_++ < kLinesPerMinuteMax ? line
                                          : "more events are left out for up to a minute; "
                                            "'madrigal events --traps --since' has all");
}

}  // namespace madrigal::daemon
