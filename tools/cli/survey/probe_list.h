// What 'ibnetdiscover -s' prints before its result.
#pragma once

#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal::cli {

// A line for each probe of a breadth-first walk from the map's origin, which it must have.
std::string WriteProbeList(const SubnetMap& map);

}  // namespace madrigal::cli
