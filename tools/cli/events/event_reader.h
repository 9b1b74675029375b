// Takes a monitor's events to the printer.
#pragma once

#include "madrigal/ca/remote/monitor_source.h"
#include "madrigal/tools/cli/events/printer.h"

namespace madrigal::cli {

// The wall time that the text of --since stands for.
absl::StatusOr<int64_t> ParseSince(const std::string& text, int64_t now);

// Each call may wait for a daemon.
class EventReader {
 public:
  EventReader(const Invocation& invocation, std::unique_ptr<remote::MonitorSource> source,
              EventPrinter& printer)
      : invocation_(invocation), source_(std::move(source)), printer_(printer) {}

  // One of these two comes first. Each warns of what the monitor cannot have seen.
  absl::Status PrintHistory(int64_t since);
  absl::Status SkipHistory();

  // Prints what has come since the last call, or warns that it cannot. Returns whether the monitor
  // has made its first sweep, from which on it sees changes.
  bool PrintNews();

 private:
  absl::StatusOr<remote::QueryEvents::Answer> PrintPages(int64_t since, bool only_news);
  void WarnIfBlind(const remote::MonitorState& monitor) const;

  const Invocation& invocation_;
  const std::unique_ptr<remote::MonitorSource> source_;
  EventPrinter& printer_;
  int64_t started_ = 0;  // Of the monitor that `last_number_` belongs to.
  uint64_t last_number_ = 0;
};

}  // namespace madrigal::cli
