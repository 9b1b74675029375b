// Keeps the unicast routes right while links come and go, and changes as few as it can.
//
// The tables as they were first written, or as a snapshot held them, are the plan. Where the plan
// no longer works a route takes a detour, and goes back when it can. Only a link between switches
// that the plan never had makes a new plan.
#pragma once

#include <map>
#include <set>

#include "madrigal/ca/sim/manager/sm/routing.h"

namespace madrigal::internal {

class Router {
 public:
  explicit Router(SimSubnet& subnet) : subnet_(subnet) {}

  // Takes the switches' tables as they are for the plan.
  void Adopt(const RoutingGraph& graph);
  // The work may be abandoned, and the next call then does what was left.
  Steps Route(RoutingGraph& graph);

 private:
  // One end of a link between switches, with the node at the other.
  using Link = std::pair<PortNumber, NodeIndex>;
  // A table's entry that differs from the plan.
  struct Detour {
    uint16_t node;
    PortNumber planned;
  };
  static_assert(SubnetMapBuilder::kNodesMax - 1 <= UINT16_MAX);

  static std::vector<Link> LinksOf(const RoutingGraph& graph, const RoutingGraph::Switch& each);
  // The ports of the plan's links that are gone. Empty if the graph needs a new plan.
  std::optional<std::set<PortRef>> FindLostPorts(const RoutingGraph& graph) const;
  // Those that have come, gone or moved, and those on a detour that a link may have made needless.
  std::vector<bool> SuspectLids(const RoutingGraph& graph, bool links_changed) const;
  Steps Mend(RoutingGraph& graph, std::set<PortRef> lost_ports);
  // Each returns its cost.
  size_t GrowTable(NodeIndex node, size_t size);
  size_t MarkLidsThrough(PortRef port, std::vector<bool>& lids) const;
  size_t Reroute(RoutingGraph& graph, uint16_t lid);

  SimSubnet& subnet_;
  // Empty while there is no plan. The plan is void once another manager has written routes.
  std::optional<uint64_t> outside_changes_at_plan_;
  std::vector<std::vector<Link>> planned_links_;  // By node.
  std::map<uint16_t /*LID*/, std::vector<Detour>> detours_;
  // As of the last work that was finished.
  std::vector<PortRef> last_hops_;
  std::set<PortRef> lost_ports_;
  bool was_interrupted_ = false;
};

}  // namespace madrigal::internal
