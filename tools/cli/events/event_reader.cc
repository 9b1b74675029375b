#include "madrigal/tools/cli/events/event_reader.h"

#include <absl/time/time.h>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/tools/program/utc.h"

namespace madrigal::cli {

using namespace internal;

absl::StatusOr<WallTime> ParseSince(const std::string& text, WallTime now) {
  // Abseil has no unit for days.
  const bool is_in_days =
      text.ends_with('d') && text.find_first_not_of("0123456789.") + 1 == text.size();
  absl::Duration ago;
  if (absl::ParseDuration(is_in_days ? text.substr(0, text.size() - 1) + "h" : text, &ago) &&
      ago >= absl::ZeroDuration())
    return absl::ToChronoTime(absl::FromChrono(now) - ago * (is_in_days ? 24 : 1));
  for (const char* format :
       {"%Y-%m-%d%ET%H:%M:%E*S%Ez", "%Y-%m-%d%ET%H:%M:%E*S", "%Y-%m-%d%ET%H:%M",
        "%Y-%m-%d %H:%M:%E*S", "%Y-%m-%d %H:%M", "%Y-%m-%d"}) {
    absl::Time time;
    if (absl::ParseTime(format, text, absl::LocalTimeZone(), &time, nullptr))
      return absl::ToChronoTime(time);
  }
  return UsageError(
      "--since needs an age such as 90m, 12h or 2d, or a time such as '2026-12-24 18:00', not " +
      Quoted(text));
}

absl::Status EventReader::PrintHistory(WallTime since) {
  ASSIGN_OR_RETURN(const EventReport report, Print(since, /*only_news=*/false));
  if (since < report.whole_since)
    invocation_.Warn("madrigald's history begins at " + Utc(report.whole_since));
  WarnIfBlind(report.monitor);
  return absl::OkStatus();
}

absl::Status EventReader::SkipHistory() { return PrintHistory(WallTime::max()); }

void EventReader::WarnIfBlind(const MonitorState& monitor) const {
  if (!monitor.blindness.empty())
    invocation_.Warn("madrigald is blind: " + Escaped(monitor.blindness));
}

bool EventReader::PrintNews() {
  const absl::StatusOr<EventReport> report = Print({}, /*only_news=*/true);
  if (!report.ok()) invocation_.Warn("no events for now: " + Message(report.status()));
  return !report.ok() || report->monitor.has_swept;
}

absl::StatusOr<EventReport> EventReader::Print(WallTime since, bool only_news) {
  ASSIGN_OR_RETURN(EventReport report, monitor_.QueryEvents(cursor_, since));
  cursor_ = report.end;
  for (const FabricEvent& event : report.events) {
    if (event.is_news || !only_news) printer_.OnFabricEvent(event);
  }
  return report;
}

}  // namespace madrigal::cli
