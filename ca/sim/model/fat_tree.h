#pragma once

#include "madrigal/smi/subnet/map/builder.h"

namespace madrigal::internal {

// A full fat tree of `radix`-port switches with 4xEDR links: radix^2 / 2 hosts on two levels, or
// radix^3 / 4 on three. The first node is a host.
absl::StatusOr<SubnetMapBuilder> MakeFatTree(uint64_t radix, uint64_t levels);

}  // namespace madrigal::internal
