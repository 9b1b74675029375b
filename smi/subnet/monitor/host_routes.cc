#include "madrigal/smi/subnet/monitor/host_routes.h"

#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/smi/subnet/routing/path_counts.h"

namespace madrigal::internal {
namespace {

constexpr Duration kInterestTime = std::chrono::minutes(1);
// The manager reroutes some time after a change, and tells nobody.
constexpr Duration kReroutingTime = std::chrono::seconds(10);
constexpr Duration kRouteLifetime = std::chrono::minutes(5);

// Both directions of each of the node's cables.
void AddOwnLinks(const SubnetMap& map, NodeIndex index, std::vector<PortKey>& senders) {
  for (size_t number = 1; number < map.nodes[index].ports.size(); ++number) {
    const PortRef ref{index, static_cast<PortNumber>(number)};
    senders.push_back(KeyOf(map, ref));
    if (const PortRef peer = map.port(ref).peer) senders.push_back(KeyOf(map, peer));
  }
}

// A link that has failed carries nothing, but may well be why the hosts are slow.
void AddFailedLinks(const MapLabels& labels, const HostLinks& before,
                    std::vector<PortKey>& senders) {
  std::ranges::copy_if(before.senders, std::back_inserter(senders), [&](PortKey key) {
    const PortRef ref = labels.FindPort(key);
    return !ref || !labels.map().port(ref).peer;
  });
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

bool HostRoutes::Refresh(SmpQueryService& smp, const MapLabels& labels) {
  const Instant now = smp.now();
  std::erase_if(entries_,
                [&](const auto& each) { return now - each.second.wanted > kInterestTime; });
  const auto first =
      std::ranges::min_element(entries_, {}, [](const auto& each) { return each.second.due; });
  if (first == entries_.end() || std::max(first->second.due, rest_end_) > now) return false;
  Entry& entry = first->second;
  absl::StatusOr<HostLinks> links = Read(smp, labels, first->first, entry);
  // However many lists clients ask for, the tables are read for at most a fifth of the time.
  rest_end_ = smp.now() + 4 * (smp.now() - now);
  const bool may_change = !links.ok() || (changed_ && now - *changed_ < kReroutingTime);
  entry.due = smp.now() + (may_change ? kReroutingTime : kRouteLifetime);
  if (links.ok()) {
    entry.links = std::make_shared<const HostLinks>(*std::move(links));
  } else if (entry.links == nullptr || !entry.links->status.ok()) {
    entry.links = std::make_shared<const HostLinks>(HostLinks{links.status()});
  }
  return true;
}

absl::StatusOr<HostLinks> HostRoutes::Read(SmpQueryService& smp, const MapLabels& labels,
                                           const std::string& hosts, Entry& entry) {
  const SubnetMap& map = labels.map();
  const absl::StatusOr<std::vector<NodeIndex>> named = labels.names().FindNodes(hosts);
  if (!named.ok() && entry.nodes.empty()) return named.status();
  if (named.ok()) {
    entry.nodes.clear();
    for (const NodeIndex index : *named) entry.nodes.push_back(map.nodes[index].guid);
  }
  HostLinks links;
  std::vector<NodeIndex> adapters;
  for (const Guid guid : entry.nodes) {
    const std::optional<NodeIndex> index = labels.FindNode(guid);
    if (index) AddOwnLinks(map, *index, links.senders);
    if (index && !map.nodes[*index].is_switch()) adapters.push_back(*index);
  }
  std::ranges::sort(adapters);
  ASSIGN_OR_RETURN(const PathCounts counts, CountPathsAmong(smp, map, adapters));
  links.broken_path_count = counts.broken_path_count;
  for (const PathCounts::Link& link : counts.links) links.senders.push_back(KeyOf(map, link.from));
  if (entry.links != nullptr) AddFailedLinks(labels, *entry.links, links.senders);
  std::ranges::sort(links.senders);
  links.senders.erase(std::ranges::unique(links.senders).begin(), links.senders.end());
  return links;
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
