// The embedded fabric's routes to one LID, for WalkTables().
#pragma once

#include "madrigal/ca/sim/model/sim_subnet.h"
#include "madrigal/smi/subnet/map/table_walk.h"

namespace madrigal::internal {

struct SimRoutes {
  bool IsSwitch(NodeIndex node) const { return subnet.node(node).is_switch(); }
  bool IsDestination(PortRef at) const { return subnet.node(at.node).EndPort(at.port).Owns(lid); }
  PortNumber OutputPort(NodeIndex node) const { return subnet.node(node).OutputPortFor(lid); }

  const SimSubnet& subnet;
  Lid lid;
};

}  // namespace madrigal::internal
