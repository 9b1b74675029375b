#include "madrigal/ca/sim/manager/sm/routing.h"

namespace madrigal::internal {
namespace {

constexpr PortNumber kNoRoute = LinearForwardingTable::kNoRoute;

void WriteTable(RoutingGraph& graph, SwitchIndex index, NodeState& node) {
  const std::vector<RoutingGraph::Switch>& switches = graph.switches();
  node.switch_info.Set(SwitchInfo::kLinearFdbTop, static_cast<Lid>(graph.last_hops().size() - 1));
  node.linear_forwarding.assign(graph.last_hops().size(), kNoRoute);
  PortNumber* const table = node.linear_forwarding.data();
  // Links work both ways, so the distances to a switch are also those from it.
  const uint8_t* const own = graph.DistancesTo(index);
  std::vector<std::pair<const uint8_t*, PortNumber>> trunks;
  for (const auto& trunk : switches[index].trunks)
    trunks.emplace_back(graph.DistancesTo(trunk.neighbor), trunk.port);
  std::array<PortNumber, 256> shortest{};
  size_t turn = 0;
  for (SwitchIndex target = 0; target < switches.size(); ++target) {
    const uint8_t distance = own[target];
    if (distance == RoutingGraph::kUnreachable) continue;
    size_t count = 0;
    for (const auto& [distances, port] : trunks) {
      shortest[count] = port;
      count += distances[target] < distance ? 1 : 0;
    }
    if (count > 0) turn %= count;
    for (const RoutingGraph::Delivery& delivery : switches[target].deliveries) {
      table[delivery.lid] = target == index ? delivery.port : shortest[turn];
      if (++turn >= count) turn = 0;
    }
  }
}

// What becomes of the packets that a switch forwards.
enum class Fate : uint8_t { kUnknown, kArrives, kMeetsHole, kIsLost };

std::vector<Fate> FatesOf(const RoutingGraph& graph, SwitchIndex target,
                          const std::vector<PortNumber>& entries) {
  std::vector<Fate> fates(entries.size());
  fates[target] = Fate::kArrives;
  std::vector<SwitchIndex> path;
  for (SwitchIndex start = 0; start < fates.size(); ++start) {
    SwitchIndex at = start;
    for (; at != kNoSwitch && fates[at] == Fate::kUnknown; at = graph.NeighborAt(at, entries[at])) {
      fates[at] = Fate::kIsLost;  // As it is if the walk comes here again.
      path.push_back(at);
    }
    const Fate fate = at != kNoSwitch                    ? fates[at]
                      : entries[path.back()] == kNoRoute ? Fate::kMeetsHole
                                                         : Fate::kIsLost;
    for (const SwitchIndex passed : path) fates[passed] = fate;
    path.clear();
  }
  return fates;
}

// The entry stays if it is one of the shortest.
PortNumber ShortestWay(const RoutingGraph::Switch& from, const uint8_t* distances, uint8_t own,
                       PortNumber entry, size_t turn) {
  std::vector<PortNumber> shortest;
  for (const RoutingGraph::Trunk& trunk : from.trunks) {
    if (distances[trunk.neighbor] < own) shortest.push_back(trunk.port);
  }
  if (shortest.empty()) return kNoRoute;
  return std::ranges::count(shortest, entry) > 0 ? entry : shortest[turn % shortest.size()];
}

}  // namespace

Steps RouteShortestPaths(SimSubnet& subnet, RoutingGraph& graph) {
  const size_t count = graph.switches().size();
  for (SwitchIndex index = 0; index < count; ++index) {
    graph.DistancesTo(index);
    co_yield graph.TakeCost();
  }
  for (SwitchIndex index = 0; index < count; ++index) {
    const RoutingGraph::Switch& each = graph.switches()[index];
    WriteTable(graph, index, subnet.node(each.node));
    co_yield (count * each.trunks.size() + graph.last_hops().size()) / 16;
  }
}

// No loop can form: a mended switch leads to a nearer one, and a sound path passes no mended
// switch.
void MendRoutes(RoutingGraph& graph, uint16_t lid, std::vector<PortNumber>& entries) {
  const PortRef last_hop = lid < graph.last_hops().size() ? graph.last_hops()[lid] : PortRef();
  if (!last_hop) return void(std::ranges::fill(entries, kNoRoute));
  const SwitchIndex target = graph.IndexOf(last_hop.node);
  const bool is_new = std::exchange(entries[target], last_hop.port) == kNoRoute;
  const std::vector<Fate> fates = FatesOf(graph, target, entries);
  if (!is_new && std::ranges::count(fates, Fate::kIsLost) == 0) return;
  const uint8_t* const distances = graph.DistancesTo(target);
  for (SwitchIndex index = 0; index < entries.size(); ++index) {
    if (fates[index] == Fate::kArrives) continue;
    entries[index] = ShortestWay(graph.switches()[index], distances, distances[index],
                                 entries[index], lid + index);
  }
}

}  // namespace madrigal::internal
