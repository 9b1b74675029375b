#include "madrigal/tools/cli/top/readings.h"

#include "madrigal/al/base/status.h"

namespace madrigal::cli {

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
