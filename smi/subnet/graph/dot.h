// Draws a subnet in Graphviz's DOT language.
#pragma once

#include "madrigal/smi/subnet/check.h"

namespace madrigal::internal {

// Switches stand in tiers, in as much detail as fits a screen. What the report's findings name is
// red and what its notes name is amber, and a legend tells both in words.
std::string DrawSubnet(const SubnetMap& map, const CheckReport& report);

}  // namespace madrigal::internal
