#include "madrigal/tools/cli/top/readings.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/events/subnet_event.h"

namespace madrigal::cli {

std::optional<std::string> Staleness(const remote::MonitorState& monitor, int64_t wall_time) {
  const std::chrono::nanoseconds age(wall_time - monitor.polled);
  if (age <= 2 * monitor.interval + std::chrono::seconds(5)) return std::nullopt;
  return "nothing has been read for " + internal::Roughly(age);
}

std::vector<std::string> CaveatsOf(const Readings& readings) {
  std::vector<std::string> caveats;
  if (readings.monitor.gap_count > 0)
    caveats.emplace_back("part of the subnet does not answer; 'madrigal check' names it");
  if (readings.broken_path_count > 0)
    caveats.push_back(internal::Counted(readings.broken_path_count, "path does", "paths do") +
                      " not arrive; 'madrigal check' says why");
  return caveats;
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
