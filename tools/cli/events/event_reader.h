// Takes a monitor's events to the printer.
#pragma once

#include "madrigal/tools/cli/events/printer.h"

namespace madrigal::cli {

// The wall time that the text of --since stands for.
absl::StatusOr<WallTime> ParseSince(const std::string& text, WallTime now);

// Each call may wait for a daemon.
class EventReader {
 public:
  EventReader(const Invocation& invocation, const SubnetMonitor& monitor, EventPrinter& printer)
      : invocation_(invocation), monitor_(monitor), printer_(printer) {}

  // One of these two comes first. Each warns of what the monitor cannot have seen.
  absl::Status PrintHistory(WallTime since);
  absl::Status SkipHistory();

  // Prints what has come since the last call, or warns that it cannot. Returns whether the monitor
  // has made its first sweep, from which on it sees changes.
  bool PrintNews();

 private:
  absl::StatusOr<EventReport> Print(WallTime since, bool only_news);
  void WarnIfBlind(const MonitorState& monitor) const;

  const Invocation& invocation_;
  const SubnetMonitor monitor_;
  EventPrinter& printer_;
  EventCursor cursor_;
};

}  // namespace madrigal::cli
