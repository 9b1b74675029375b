#pragma once

#include "madrigal/ca/sim/model/sim_subnet.h"

namespace madrigal::internal {

// The switches' ports that one multicast LID leaves by.
using MulticastTree = std::vector<PortRef>;

// Takes `tree` out of the switches' tables, and puts in one that joins the members.
void RouteMulticast(SimSubnet& subnet, Lid mlid, const std::vector<PortRef>& members,
                    MulticastTree& tree);

// Whether the tree's links are all up, hold its switches together, and lead to every member.
bool TreeJoins(const SimSubnet& subnet, const MulticastTree& tree,
               const std::vector<PortRef>& members);

// The trees that the switches' tables hold now.
std::map<Lid, MulticastTree> ReadMulticastTrees(const SimSubnet& subnet);
// The end ports that a tree delivers to.
std::vector<PortRef> LeavesOf(const SimSubnet& subnet, const MulticastTree& tree);

void ClearMulticastRoutes(NodeState& node);

}  // namespace madrigal::internal
