// Groups switches into the boxes of a picture.
#pragma once

#include "madrigal/smi/subnet/map/tiers.h"

namespace madrigal::internal {

// Switches of one tier. They point into what GroupIntoBlocks() was given.
using SwitchBlock = std::vector<const TieredSwitch*>;

// In a small subnet each switch has a block to itself. In a large one a block holds the leaves that
// share a spine, or the upper switches that share a switch below: a pod's row, or a plane of cores.
std::vector<SwitchBlock> GroupIntoBlocks(const SubnetMap& map,
                                         const std::vector<TieredSwitch>& switches);

}  // namespace madrigal::internal
