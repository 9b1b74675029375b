#pragma once

#include "madrigal/ca/sim/model/sim_subnet.h"

namespace madrigal::internal {

// Writes one multicast LID into the tables of the switches among `end_ports`: a tree that joins the
// members.
void RouteMulticast(SimSubnet& subnet, const std::vector<PortRef>& end_ports, Lid mlid,
                    const std::vector<PortRef>& members);

void ClearMulticastRoutes(NodeState& node);

}  // namespace madrigal::internal
