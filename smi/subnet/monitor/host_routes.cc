#include "madrigal/smi/subnet/monitor/host_routes.h"

#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/smi/subnet/routing/path_counts.h"

namespace madrigal::internal {
namespace {

constexpr Duration kInterestTime = std::chrono::minutes(1);
// The manager reroutes some time after a change, and tells nobody.
constexpr Duration kReroutingTime = std::chrono::seconds(10);
constexpr Duration kRouteLifetime = std::chrono::minutes(5);

// A host that is off can still be named, since it may well be why a job is slow.
absl::StatusOr<std::vector<Guid>> FindHosts(const KnownSubnet& subnet, const std::string& hosts) {
  SubnetMap known{.gaps = subnet.labels.map().gaps};
  for (const SubnetNode& node : subnet.labels.map().nodes) {
    known.nodes.push_back({.type = node.type, .guid = node.guid, .description = node.description});
    std::ranges::copy_if(node.ports, std::back_inserter(known.nodes.back().ports),
                         [](const SubnetPort& port) { return port.guid != Guid(); });
  }
  for (const PortStatus& port : subnet.ports) {
    const NodeLabel& node = *port.label.node;
    if (!port.node_is_seen && known.nodes.back().guid != node.guid)
      known.nodes.push_back(
          {.type = node.type, .guid = node.guid, .description = node.description});
  }
  ASSIGN_OR_RETURN(const std::vector<NodeIndex> named,
                   SubnetNames(known, subnet.names).FindNodes(hosts));
  std::vector<Guid> guids;
  guids.reserve(named.size());
  for (const NodeIndex index : named) guids.push_back(known.nodes[index].guid);
  return guids;
}

// The same goes for a link of theirs that has failed, though no route crosses it now.
void AddFailedLinks(const MapLabels& labels, const HostLinks& before,
                    std::vector<PortKey>& senders) {
  std::ranges::copy_if(before.senders, std::back_inserter(senders), [&](PortKey key) {
    const PortRef ref = labels.FindPort(key);
    return !ref || !labels.map().port(ref).peer;
  });
}

absl::StatusOr<HostLinks> ReadHostLinks(SmpQueryService& smp, const KnownSubnet& subnet,
                                        const std::string& hosts, const HostLinks* before) {
  const SubnetMap& map = subnet.labels.map();
  ASSIGN_OR_RETURN(const std::vector<Guid> nodes, FindHosts(subnet, hosts));
  HostLinks links;
  std::vector<NodeIndex> adapters;
  for (const Guid guid : nodes) {
    for (const PortStatus& port : PortsOfNode(subnet.ports, guid)) {
      links.senders.push_back(port.key());
      if (port.peer_place != PortStatus::kNoPlace) links.senders.push_back(port.peer.key());
    }
    const std::optional<NodeIndex> index = subnet.labels.FindNode(guid);
    if (index && !map.nodes[*index].is_switch()) adapters.push_back(*index);
  }
  std::ranges::sort(adapters);
  ASSIGN_OR_RETURN(const PathCounts counts, CountPathsAmong(smp, map, adapters));
  links.broken_path_count = counts.broken_path_count;
  for (const PathCounts::Link& link : counts.links) links.senders.push_back(KeyOf(map, link.from));
  if (before != nullptr) AddFailedLinks(subnet.labels, *before, links.senders);
  std::ranges::sort(links.senders);
  links.senders.erase(std::ranges::unique(links.senders).begin(), links.senders.end());
  return links;
}

}  // namespace

void HostRoutes::Follow(const std::string& hosts, Instant now) {
  entries_[hosts].wanted = now;
  if (entries_.size() <= kListsMax) return;
  entries_.erase(
      std::ranges::min_element(entries_, {}, [](const auto& each) { return each.second.wanted; }));
}

void HostRoutes::NoteChange(Instant now) {
  changed_ = now;
  for (auto& [hosts, entry] : entries_) entry.due = std::min(entry.due, now);
}

std::optional<Instant> HostRoutes::due() const {
  std::optional<Instant> first;
  for (const auto& [hosts, entry] : entries_)
    first = std::min(first.value_or(entry.due), entry.due);
  return first ? std::optional(std::max(*first, rest_end_)) : std::nullopt;
}

void HostRoutes::Refresh(SmpQueryService& smp, const KnownSubnet& subnet) {
  const Instant now = smp.now();
  std::erase_if(entries_,
                [&](const auto& each) { return now - each.second.wanted > kInterestTime; });
  const auto first =
      std::ranges::min_element(entries_, {}, [](const auto& each) { return each.second.due; });
  if (first == entries_.end() || std::max(first->second.due, rest_end_) > now) return;
  Entry& entry = first->second;
  absl::StatusOr<HostLinks> links = ReadHostLinks(smp, subnet, first->first, entry.links.get());
  // However many lists clients ask for, the tables are read for at most a fifth of the time.
  rest_end_ = smp.now() + 4 * (smp.now() - now);
  const bool may_change = !links.ok() || (changed_ && now - *changed_ < kReroutingTime);
  entry.due = smp.now() + (may_change ? kReroutingTime : kRouteLifetime);
  if (links.ok()) {
    entry.links = std::make_shared<const HostLinks>(*std::move(links));
  } else if (entry.links == nullptr || !entry.links->status.ok()) {
    entry.links = std::make_shared<const HostLinks>(HostLinks{links.status()});
  }
}

bool HostRoutes::Includes(PortKey port) const {
  return std::ranges::any_of(entries_, [&](const auto& each) {
    const std::shared_ptr<const HostLinks>& links = each.second.links;
    return links != nullptr && std::ranges::binary_search(links->senders, port);
  });
}

std::map<std::string, std::shared_ptr<const HostLinks>> HostRoutes::Results() const {
  std::map<std::string, std::shared_ptr<const HostLinks>> results;
  for (const auto& [hosts, entry] : entries_) {
    if (entry.links != nullptr) results.emplace(hosts, entry.links);
  }
  return results;
}

}  // namespace madrigal::internal
