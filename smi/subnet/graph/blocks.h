// Groups switches into the boxes of a picture.
#pragma once

#include "madrigal/smi/subnet/map/tiers.h"

namespace madrigal::internal {

// Switches of one tier. They point into what GroupIntoBlocks() was given, and keep its order.
using SwitchBlock = std::vector<const TieredSwitch*>;

enum class Grouping : uint8_t {
  kNone,
  // The leaves that share a spine, or the upper switches that share a switch below: a pod's row, or
  // a plane of cores. A chassis has blocks of its own.
  kByPod,
  kByTier,
};

std::vector<SwitchBlock> GroupIntoBlocks(const SubnetMap& map,
                                         const std::vector<TieredSwitch>& switches,
                                         Grouping grouping);

}  // namespace madrigal::internal
