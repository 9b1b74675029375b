#include "madrigal/tools/cli/top/readings.h"

#include "madrigal/al/base/status.h"
#include "madrigal/smi/subnet/events/subnet_event.h"

namespace madrigal::cli {

std::optional<std::string> Staleness(const remote::MonitorState& monitor, int64_t wall_time) {
  const std::chrono::nanoseconds age(wall_time - monitor.polled);
  if (age <= 2 * monitor.interval + std::chrono::seconds(5)) return std::nullopt;
  return "nothing has been read for " + internal::Roughly(age);
}

absl::StatusOr<Readings> FetchReadings(const AskForLinks& ask, const std::string& hosts) {
  ASSIGN_OR_RETURN(Readings readings, ask({.hosts = hosts}));
  for (size_t count = readings.links.size(); count > 0;) {
    const remote::NamedPort& last = readings.links.back().from;
    ASSIGN_OR_RETURN(Readings page, ask({hosts, last.node, last.port}));
    count = page.links.size();
    std::ranges::move(page.links, std::back_inserter(readings.links));
  }
  return readings;
}

}  // namespace madrigal::cli
