// The node name map of infiniband-diags and OpenSM: lines of 0xGUID "name".
#pragma once

#include <map>
#include <string>

#include <absl/status/statusor.h>

#include "madrigal/al/types.h"

namespace madrigal::internal {

using NameMap = std::map<Guid, std::string>;

absl::StatusOr<NameMap> LoadNameMap(const std::string& path);

}  // namespace madrigal::internal
