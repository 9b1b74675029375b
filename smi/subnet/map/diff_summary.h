#pragma once

#include "madrigal/smi/subnet/map/diff.h"

namespace madrigal::internal {

// A sentence for each cause that several of the changes have in common.
std::vector<std::string> SummaryOf(const SubnetMap& before, const SubnetMap& after,
                                   const std::vector<MapChange>& changes);

}  // namespace madrigal::internal
