// Sorts a subnet's switches into leaves, spines and whatever is above.
#pragma once

#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal::internal {

struct TieredSwitch {
  NodeIndex node = 0;
  uint32_t tier = 0;           // Leaves are 0.
  std::vector<PortRef> hosts;  // The ports of adapters and routers that are cabled to it.
};

// Whether the switch is one of several chips in a box.
bool IsChassisChip(const SubnetMap& map, NodeIndex node);

// In the map's order.
std::vector<TieredSwitch> SortIntoTiers(const SubnetMap& map);

}  // namespace madrigal::internal
