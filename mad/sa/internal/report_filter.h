// Tells a new Report from a repeat. No I/O.
#pragma once

#include <deque>

#include "madrigal/mad/mad.h"
#include "madrigal/mad/wire/notice.h"

namespace madrigal::internal {

class ReportFilter {
 public:
  // The SA sends a Report again, with the same TID, if its acknowledgement is lost. It also sends
  // one copy for each of the port's `subscriptions` that the notice matches, each with its own TID.
  bool IsNew(Instant now, const Mad& report, size_t subscriptions) {
    while (!recent_.empty() &&
           (recent_.size() >= kRememberedMax || now - recent_.front().time > kMemory))
      recent_.pop_front();
    Seen seen{now, report.source().lid, report.Get(Header::kTid), report.As<Notice>()};
    size_t copies = 0;
    for (const Seen& earlier : recent_) {
      if (earlier.from != seen.from || earlier.notice != seen.notice) continue;
      if (earlier.tid == seen.tid) return false;
      ++copies;
    }
    recent_.push_back(seen);
    return subscriptions <= 1 || copies % subscriptions == 0;
  }

 private:
  static constexpr size_t kRememberedMax = 512;
  static constexpr Duration kMemory = std::chrono::seconds(30);

  struct Seen {
    Instant time;
    Lid from;
    uint64_t tid;
    Notice notice;
  };

  std::deque<Seen> recent_;
};

}  // namespace madrigal::internal
