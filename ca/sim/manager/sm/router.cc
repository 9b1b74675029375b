#include "madrigal/ca/sim/manager/sm/router.h"

namespace madrigal::internal {

std::vector<Router::Link> Router::LinksOf(const RoutingGraph& graph,
                                          const RoutingGraph::Switch& each) {
  std::vector<Link> links;
  links.reserve(each.trunks.size());
  for (const auto& [port, neighbor] : each.trunks)
    links.emplace_back(port, graph.switches()[neighbor].node);
  return links;
}

void Router::Adopt(const RoutingGraph& graph) {
  outside_changes_at_plan_ = subnet_.outside_routing_changes();
  planned_links_.assign(subnet_.node_count(), {});
  for (const RoutingGraph::Switch& each : graph.switches())
    planned_links_[each.node] = LinksOf(graph, each);
  detours_.clear();
  last_hops_ = graph.last_hops();
  lost_ports_.clear();
  was_interrupted_ = false;
}

Steps Router::Route(RoutingGraph& graph) {
  // A manager whose own link is down can change nothing, and loses nothing by that.
  if (graph.switches().empty()) co_return;
  std::optional<std::set<PortRef>> lost_ports = FindLostPorts(graph);
  co_yield Steps::kSliceCost;  // That looked at every link between switches.
  if (lost_ports) {
    co_yield Mend(graph, *std::move(lost_ports));
    co_return;
  }
  outside_changes_at_plan_.reset();
  co_yield RouteShortestPaths(subnet_, graph);
  Adopt(graph);
}

std::optional<std::set<PortRef>> Router::FindLostPorts(const RoutingGraph& graph) const {
  if (outside_changes_at_plan_ != subnet_.outside_routing_changes()) return std::nullopt;
  std::set<PortRef> lost_ports;
  for (const RoutingGraph::Switch& each : graph.switches()) {
    const std::vector<Link>& planned = planned_links_[each.node];
    const std::vector<Link> links = LinksOf(graph, each);
    if (!std::ranges::includes(planned, links)) return std::nullopt;
    std::vector<Link> lost;
    std::ranges::set_difference(planned, links, std::back_inserter(lost));
    for (const auto& [port, neighbor] : lost) lost_ports.insert({each.node, port});
  }
  return lost_ports;
}

std::vector<bool> Router::SuspectLids(const RoutingGraph& graph, bool links_changed) const {
  std::vector<bool> lids(Raw(kFirstMulticastLid));
  const auto hop = [](const std::vector<PortRef>& hops, size_t lid) {
    return lid < hops.size() ? hops[lid] : PortRef();
  };
  for (size_t lid = 0; lid < std::max(last_hops_.size(), graph.last_hops().size()); ++lid)
    lids[lid] = hop(last_hops_, lid) != hop(graph.last_hops(), lid);
  if (links_changed) {
    for (const auto& [lid, detours] : detours_) lids[lid] = true;
  }
  return lids;
}

Steps Router::Mend(RoutingGraph& graph, std::set<PortRef> lost_ports) {
  const bool follows_interruption = std::exchange(was_interrupted_, true);
  std::vector<bool> lids = SuspectLids(graph, follows_interruption || lost_ports != lost_ports_);
  for (const RoutingGraph::Switch& each : graph.switches())
    co_yield GrowTable(each.node, graph.last_hops().size());
  for (const PortRef port : lost_ports) {
    if (follows_interruption || !lost_ports_.contains(port)) co_yield MarkLidsThrough(port, lids);
  }
  for (size_t lid = 1; lid < lids.size(); ++lid) {
    if (lids[lid]) co_yield Reroute(graph, static_cast<uint16_t>(lid));
  }
  last_hops_ = graph.last_hops();
  lost_ports_ = std::move(lost_ports);
  was_interrupted_ = false;
}

size_t Router::GrowTable(NodeIndex node, size_t size) {
  NodeState& state = subnet_.node(node);
  const auto top = static_cast<Lid>(size - 1);
  state.switch_info.Set(SwitchInfo::kLinearFdbTop,
                        std::max(state.switch_info.Get(SwitchInfo::kLinearFdbTop), top));
  if (state.linear_forwarding.size() >= size) return 1;
  state.linear_forwarding.reserve(size);  // Otherwise it would take twice the room.
  state.linear_forwarding.resize(size, LinearForwardingTable::kNoRoute);
  return size / 16;
}

size_t Router::MarkLidsThrough(PortRef port, std::vector<bool>& lids) const {
  const std::vector<PortNumber>& table = subnet_.node(port.node).linear_forwarding;
  for (size_t lid = 0; lid < std::min(table.size(), lids.size()); ++lid) {
    if (table[lid] == port.port) lids[lid] = true;
  }
  return table.size() / 16;
}

size_t Router::Reroute(RoutingGraph& graph, uint16_t lid) {
  const std::vector<RoutingGraph::Switch>& switches = graph.switches();
  std::vector<PortNumber> planned;
  planned.reserve(switches.size());
  for (const RoutingGraph::Switch& each : switches)
    planned.push_back(subnet_.node(each.node).OutputPortFor(Lid{lid}));
  // A switch that is out of reach keeps its detour until it is back.
  std::vector<Detour>& detours = detours_[lid];
  std::erase_if(detours, [&](const Detour& detour) {
    const SwitchIndex index = graph.IndexOf(detour.node);
    if (index != kNoSwitch) planned[index] = detour.planned;
    return index != kNoSwitch;
  });
  std::vector<PortNumber> wanted = planned;
  MendRoutes(graph, lid, wanted);
  for (SwitchIndex index = 0; index < switches.size(); ++index) {
    const NodeIndex node = switches[index].node;
    std::vector<PortNumber>& table = subnet_.node(node).linear_forwarding;
    if (lid < table.size()) table[lid] = wanted[index];
    if (wanted[index] != planned[index])
      detours.push_back({static_cast<uint16_t>(node), planned[index]});
  }
  if (detours.empty()) detours_.erase(lid);
  return 4 * switches.size() + graph.TakeCost();
}

}  // namespace madrigal::internal
