#include "madrigal/smi/subnet/routing/path_counts.h"

#include <map>
#include <set>

#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/smi/subnet/map/tiers.h"
#include "madrigal/smi/subnet/routing/path_walker.h"

namespace madrigal::internal {
namespace {

using Link = PathCounts::Link;

std::vector<Destination> BaseLidsOf(const SubnetMap& map, std::span<const NodeIndex> hosts) {
  std::vector<Destination> destinations = DestinationsIn(map);
  std::erase_if(destinations, [&](const Destination& each) {
    return each.lid != map.port(each.port).lid ||
           !std::ranges::binary_search(hosts, each.port.node);
  });
  return destinations;
}

std::vector<PortRef> PortsLeftOut(const SubnetMap& map, std::span<const NodeIndex> hosts,
                                  std::span<const Destination> destinations) {
  std::set<std::pair<NodeIndex, Lid>> counted;
  for (const auto& [lid, port] : destinations) counted.emplace(port.node, lid);
  std::vector<PortRef> ports = EndPortsOf(map);
  std::erase_if(ports, [&](PortRef ref) {
    return !std::ranges::binary_search(hosts, ref.node) ||
           counted.contains({ref.node, map.port(ref).lid});
  });
  return ports;
}

// By the number of the port that sends.
std::vector<Link> LoadLinks(PathWalker& walker, std::span<const Destination> destinations,
                            std::span<const PortRef> sources) {
  std::vector<Link> links(walker.numbering().size());
  const auto add = [&](PortRef from, uint32_t path_count) {
    Link& link = links[walker.numbering()(from)];
    link = {from, link.path_count + path_count, link.destination_count + 1};
  };
  for (const Destination& destination : destinations) {
    for (const PathWalker::Hop& hop : walker.HopsTo(destination)) {
      if (hop.arrives) add(hop.out, hop.path_count);
    }
    for (const PortRef source : sources) {
      if (walker.Arrives(source)) add(source, 1);
    }
  }
  return links;
}

void AddToTier(uint64_t path_count, PathCounts::Tier& tier) {
  tier.paths_min = tier.link_count == 0 ? path_count : std::min(tier.paths_min, path_count);
  tier.paths_max = std::max(tier.paths_max, path_count);
  tier.idle_count += path_count == 0 ? 1 : 0;
  ++tier.link_count;
  tier.paths_mean += static_cast<double>(path_count);  // A sum until all are added.
}

std::vector<PathCounts::Tier> TiersOf(const SubnetMap& map, const PortNumbering& numbering,
                                      const std::vector<Link>& links) {
  std::vector<uint32_t> tier_of(map.nodes.size());
  for (const TieredSwitch& entry : SortIntoTiers(map)) tier_of[entry.node] = entry.tier + 1;
  // The links among which one node could choose, by the two tiers and that node.
  std::map<std::tuple<uint32_t, uint32_t, NodeIndex>, std::vector<uint64_t>> bundles;
  for (const auto& [near, far] : CablesOf(map)) {
    for (const auto& [from, to] : {std::pair(near, far), std::pair(far, near)}) {
      const NodeIndex lower = tier_of[to.node] < tier_of[from.node] ? to.node : from.node;
      const uint64_t path_count = links[numbering(from)].path_count;
      if (path_count > 0 || tier_of[lower] > 0)
        bundles[{tier_of[from.node], tier_of[to.node], lower}].push_back(path_count);
    }
  }
  std::map<std::pair<uint32_t, uint32_t>, PathCounts::Tier> by_ends;
  for (const auto& [key, counts] : bundles) {
    const auto [from, to, lower] = key;
    if (std::ranges::max(counts) == 0) continue;
    PathCounts::Tier& tier =
        by_ends.try_emplace({from, to}, PathCounts::Tier{from, to}).first->second;
    for (const uint64_t count : counts) AddToTier(count, tier);
  }
  std::vector<PathCounts::Tier> tiers;
  for (auto& [ends, tier] : by_ends) {
    tier.paths_mean /= tier.link_count;
    tiers.push_back(tier);
  }
  std::ranges::sort(tiers, {}, [](const PathCounts::Tier& tier) {
    const bool descends = tier.to < tier.from;
    return std::tuple(descends, descends ? ~tier.from : tier.from, tier.to);
  });
  return tiers;
}

}  // namespace

absl::StatusOr<PathCounts> CountPathsAmong(SmpQueryService& smp, const SubnetMap& map,
                                           std::span<const NodeIndex> hosts) {
  const std::vector<Destination> destinations = BaseLidsOf(map, hosts);
  ASSIGN_OR_RETURN(const ForwardingTables tables, ForwardingTables::Read(smp, map, destinations));
  PathCounts counts{.left_out = PortsLeftOut(map, hosts, destinations)};
  for (const Destination& destination : destinations) counts.ports.push_back(destination.port);
  std::ranges::sort(counts.ports);
  PathWalker walker(map, tables, counts.ports);
  counts.links = LoadLinks(walker, destinations, counts.ports);
  counts.tiers = TiersOf(map, walker.numbering(), counts.links);
  for (const PortRef source : counts.ports)
    counts.path_count += counts.links[walker.numbering()(source)].path_count;
  const uint64_t port_count = counts.ports.size();
  counts.broken_path_count = port_count * port_count - port_count - counts.path_count;
  std::erase_if(counts.links, [](const Link& link) { return link.path_count == 0; });
  std::ranges::stable_sort(counts.links, std::greater(), &Link::path_count);
  return counts;
}

}  // namespace madrigal::internal
