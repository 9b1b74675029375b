#pragma once

#include "madrigal/al/base/steps.h"
#include "madrigal/ca/sim/manager/sm/routing_graph.h"

namespace madrigal::internal {

// Writes the linear forwarding table of each of the graph's switches. Routes are shortest paths,
// and successive LIDs take turns among equally short ones.
Steps RouteShortestPaths(SimSubnet& subnet, RoutingGraph& graph);

// `entries` has each switch's port for one LID. This changes those whose packets would not arrive,
// to a shortest path. A missing entry may be meant, as between the roots of up/down routing, so it
// is filled only if another entry is changed or the LID has never been routed.
void MendRoutes(RoutingGraph& graph, uint16_t lid, std::vector<PortNumber>& entries);

}  // namespace madrigal::internal
