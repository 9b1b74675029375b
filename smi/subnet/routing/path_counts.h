#pragma once

#include "madrigal/smi/subnet/routes.h"
#include "madrigal/smi/subnet/sweep/query_service.h"

namespace madrigal::internal {

// Blocks. `map` must come from Discover(), and `hosts` must be in order.
absl::StatusOr<PathCounts> CountPathsAmong(SmpQueryService& smp, const SubnetMap& map,
                                           std::span<const NodeIndex> hosts);

}  // namespace madrigal::internal
