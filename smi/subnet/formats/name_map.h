// The node name map of infiniband-diags and OpenSM: lines of 0xGUID "name".
#pragma once

#include <map>
#include <string>

#include <absl/status/statusor.h>

#include "madrigal/al/types.h"

namespace madrigal::internal {

using NameMap = std::map<Guid, std::string>;

absl::StatusOr<NameMap> LoadNameMap(const std::string& path);

// The map's name for the node, or else its description, either of them safe for a terminal.
std::string ShownName(const NameMap& names, Guid node_guid, const std::string& description);

}  // namespace madrigal::internal
