#include "madrigal/tools/cli/events/event_reader.h"

#include <absl/time/time.h>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/tools/program/utc.h"

namespace madrigal::cli {

using namespace internal;

absl::StatusOr<int64_t> ParseSince(const std::string& text, int64_t now) {
  // Abseil has no unit for days.
  const bool is_in_days =
      text.ends_with('d') && text.find_first_not_of("0123456789.") + 1 == text.size();
  absl::Duration ago;
  if (absl::ParseDuration(is_in_days ? text.substr(0, text.size() - 1) + "h" : text, &ago) &&
      ago >= absl::ZeroDuration())
    return absl::ToUnixNanos(absl::FromUnixNanos(now) - ago * (is_in_days ? 24 : 1));
  for (const char* format :
       {"%Y-%m-%d%ET%H:%M:%E*S%Ez", "%Y-%m-%d%ET%H:%M:%E*S", "%Y-%m-%d%ET%H:%M",
        "%Y-%m-%d %H:%M:%E*S", "%Y-%m-%d %H:%M", "%Y-%m-%d"}) {
    absl::Time time;
    if (absl::ParseTime(format, text, absl::LocalTimeZone(), &time, nullptr))
      return absl::ToUnixNanos(time);
  }
  return UsageError(
      "--since needs an age such as 90m, 12h or 2d, or a time such as '2026-12-24 18:00', not " +
      Quoted(text));
}

absl::Status EventReader::PrintHistory(int64_t since) {
  ASSIGN_OR_RETURN(const auto page, PrintPages(since, /*only_news=*/false));
  if (since < page.whole_since)
    invocation_.Warn("madrigald's history begins at " + Utc(page.whole_since));
  WarnIfBlind(page.monitor);
  return absl::OkStatus();
}

absl::Status EventReader::SkipHistory() {
  ASSIGN_OR_RETURN(const auto page, source_->Ask(remote::QueryEvents{.after_number = UINT64_MAX}));
  started_ = page.monitor.started;
  last_number_ = page.last_number;
  WarnIfBlind(page.monitor);
  return absl::OkStatus();
}

void EventReader::WarnIfBlind(const remote::MonitorState& monitor) const {
  if (!monitor.blindness.empty())
    invocation_.Warn("madrigald is blind: " + Escaped(monitor.blindness));
}

bool EventReader::PrintNews() {
  const absl::StatusOr<remote::QueryEvents::Answer> page = PrintPages(0, /*only_news=*/true);
  if (!page.ok()) invocation_.Warn("no events for now: " + Message(page.status()));
  return !page.ok() || page->monitor.has_swept;
}

absl::StatusOr<remote::QueryEvents::Answer> EventReader::PrintPages(int64_t since, bool only_news) {
  std::vector<remote::FabricEvent> events;
  for (uint64_t after = last_number_;;) {
    ASSIGN_OR_RETURN(auto page, source_->Ask(remote::QueryEvents{after, since}));
    // A daemon that has restarted numbers its events anew.
    if (std::exchange(started_, page.monitor.started) != page.monitor.started && after != 0) {
      after = last_number_ = 0;
    } else if (!page.events.empty()) {
      after = page.events.back().number;
      std::ranges::move(page.events, std::back_inserter(events));
    } else {
      last_number_ = page.last_number;
      std::ranges::stable_sort(events, {}, &remote::FabricEvent::last_time);
      for (remote::FabricEvent& event : events) {
        if (event.is_news || !only_news) printer_.OnFabricEvent(std::move(event));
      }
      return page;
    }
  }
}

}  // namespace madrigal::cli
