#pragma once

#include "madrigal/smi/subnet/subnet_map.h"
#include "madrigal/smi/subnet/sweep/query_service.h"

namespace madrigal::internal {

// Blocks. It asks each port that says that it runs a subnet manager. `map` must come from
// Discover().
absl::Status AskManagers(SmpQueryService& smp, const SubnetMap& map,
                         absl::FunctionRef<void(PortRef, const absl::StatusOr<SmInfo>&)> take);

}  // namespace madrigal::internal
