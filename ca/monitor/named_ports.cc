#include "madrigal/ca/monitor/named_ports.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "madrigal/al/base/text.h"

namespace madrigal::internal {
namespace {

WallTime WallTimeOf(int64_t nanoseconds) { return WallTime(Duration(nanoseconds)); }

NamedPort PublishedPort(remote::NamedPort port, const NameMap& names) {
  if (const auto entry = names.find(port.node); entry != names.end()) {
    port.description = entry->second;
    port.name = ShortName(entry->second);
  }
  return {port.node,           port.port, port.needs_number, port.type, std::move(port.description),
          std::move(port.name)};
}

LinkCounts PublishedCounts(const remote::LinkCounts& counts) {
  return {counts.symbol_errors, counts.receive_errors, counts.other_errors, counts.downs,
          counts.discards};
}

}  // namespace

remote::NamedPort NamedPortOf(const PortLabel& label) {
  const NodeLabel& node = *label.node;
  return {node.guid, label.number, label.needs_number, node.type, node.description, node.name};
}

int64_t WallNanosecondsNow() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
}

MonitorState Published(const remote::MonitorState& state) {
  return {WallTimeOf(state.started),
          state.revision,
          state.ca_name,
          state.port,
          state.interval,
          state.poll_count,
          WallTimeOf(state.polled),
          state.has_swept,
          state.blindness,
          state.node_count,
          state.gap_count};
}

LinkReading Published(remote::LinkReading link, const NameMap& names) {
  return {PublishedPort(std::move(link.from), names),
          link.to ? std::optional(PublishedPort(*std::move(link.to), names)) : std::nullopt,
          link.state,
          std::move(link.rate),
          link.capacity,
          link.is_degraded,
          link.bytes_per_second,
          link.wait_share,
          link.has_errors,
          link.has_discards,
          PublishedCounts(link.last),
          PublishedCounts(link.total)};
}

FabricEvent Published(const remote::FabricEvent& event, const NameMap& names) {
  FabricEvent result{.kind = Escaped(event.kind),
                     .first_time = WallTimeOf(event.first_time),
                     .last_time = WallTimeOf(event.last_time),
                     .count = event.count,
                     .is_news = event.is_news};
  std::map<std::string, std::string> by_placeholder;
  for (const remote::NamedPort& subject : event.subjects) {
    result.subjects.push_back(PublishedPort(subject, names));
    by_placeholder.emplace(fmt::format("${}", by_placeholder.size()),
                           ToString(result.subjects.back()));
  }
  result.text = absl::StrReplaceAll(Escaped(event.sentence), by_placeholder);
  return result;
}

}  // namespace madrigal::internal

std::string madrigal::ToString(const NamedPort& port) {
  const std::string name = internal::Escaped(port.name);
  return port.needs_number ? fmt::format("{} port {}", name, port.port) : name;
}
