// Slurm's lists of names, such as "node[001-018,020],login".
#pragma once

#include <set>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace madrigal::internal {

// More than a subnet has nodes.
inline constexpr size_t kListedHostsMax = 65'536;

absl::StatusOr<std::vector<std::string>> ExpandHostList(std::string_view list);
std::string FormatHostList(const std::set<std::string>& names);

}  // namespace madrigal::internal
