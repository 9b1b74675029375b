#include "madrigal/ca/monitor/link_pages.h"

#include "madrigal/al/base/status.h"
#include "madrigal/ca/monitor/named_ports.h"
#include "madrigal/smi/subnet/map/link_limits.h"

namespace madrigal::internal {

namespace {

std::optional<double> BytesPerSecond(const PortStatus* port,
                                     std::optional<uint64_t> PortInterval::* counter) {
  if (port == nullptr || !port->interval || port->interval->length <= Duration::zero())
    return std::nullopt;
  const std::optional<uint64_t>& words = (*port->interval).*counter;
  if (!words) return std::nullopt;
  return static_cast<double>(*words) * 4 /
         std::chrono::duration<double>(port->interval->length).count();
}

void AddErrors(const LinkErrors& errors, remote::LinkCounts& counts) {
  counts.symbol_errors = errors.symbol;
  counts.receive_errors = errors.receive;
  counts.other_errors = errors.other;
}

remote::LinkReading ReadingOf(const PortStatus& sender, const PortStatus* receiver) {
  remote::LinkReading link{.from = NamedPortOf(sender.label),
                           .state = sender.state,
                           .is_degraded = sender.was_degraded(),
                           .total = {.downs = sender.flaps, .discards = sender.discards}};
  if (sender.peer) link.to = NamedPortOf(sender.peer);
  if (sender.last_rate) {
    link.rate = ToString(*sender.last_rate);
    link.capacity = DataBytesPerSecond(*sender.last_rate);
  }
  link.bytes_per_second = BytesPerSecond(&sender, &PortInterval::sent_words);
  if (!link.bytes_per_second)
    link.bytes_per_second = BytesPerSecond(receiver, &PortInterval::received_words);
  if (const std::optional<PortInterval>& interval = sender.interval) {
    if (interval->waits && sender.last_rate)
      link.wait_share = WaitingShare(*interval->waits, *sender.last_rate, interval->length);
    link.has_discards = true;
    link.last = {.downs = interval->downs, .discards = interval->discards};
  }
  if (receiver == nullptr) return link;
  // A sender that does not answer has the link that its receiver has.
  if (!link.state) link.state = receiver->state;
  AddErrors(receiver->errors, link.total);
  link.has_errors = receiver->interval.has_value();
  if (receiver->interval) AddErrors(receiver->interval->errors, link.last);
  return link;
}

}  // namespace

remote::MonitorState StateOf(const MonitorSnapshot& snapshot) {
  return {.revision = snapshot.revision,
          .interval = snapshot.counters.interval,
          .poll_count = snapshot.counters.count - snapshot.counters.failures,
          .has_swept = snapshot.has_swept(),
          .blindness = Message(snapshot.blindness),
          .node_count = static_cast<uint32_t>(snapshot.node_count),
          .gap_count = static_cast<uint32_t>(snapshot.gap_count)};
}

absl::StatusOr<remote::QueryLinks::Answer> PageOfLinks(const MonitorSnapshot& snapshot,
                                                       const remote::QueryLinks& query) {
  remote::QueryLinks::Answer page{.monitor = StateOf(snapshot)};
  const HostLinks* hosts = nullptr;
  if (!query.hosts.empty()) {
    const auto entry = snapshot.host_links.find(query.hosts);
    page.awaits_routes = entry == snapshot.host_links.end();
    if (page.awaits_routes) return page;
    hosts = entry->second.get();
    RETURN_IF_ERROR(hosts->status);
    page.broken_path_count = hosts->broken_path_count;
  }
  const PortList& ports = *snapshot.ports;
  const size_t count_max = std::min(query.count_max, remote::QueryLinks::kPageMax);
  for (auto port = std::ranges::upper_bound(ports, PortKey{query.after_node, query.after_port}, {},
                                            &PortStatus::key);
       port != ports.end() && page.links.size() < count_max; ++port) {
    const bool has_receiver = port->peer_place != PortStatus::kNoPlace;
    // Such as a port whose cable has moved, or an adapter that another has replaced.
    if (!has_receiver && !port->is_near_end) continue;
    if (hosts != nullptr && !std::ranges::binary_search(hosts->senders, port->key())) continue;
    page.links.push_back(ReadingOf(*port, has_receiver ? &ports[port->peer_place] : nullptr));
  }
  return page;
}

}  // namespace madrigal::internal
