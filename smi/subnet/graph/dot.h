// Draws a subnet in Graphviz's DOT language.
#pragma once

#include "madrigal/smi/subnet/check.h"

namespace madrigal::internal {

// Switches stand in tiers, each with the count of its hosts. The ports that `findings` name are
// red, and so are their cables, with their hosts drawn out.
std::string DrawSubnet(const SubnetMap& map, const CheckReport& report);

}  // namespace madrigal::internal
