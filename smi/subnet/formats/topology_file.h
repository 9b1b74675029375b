// Reads saved topologies: ibnetdiscover's output (also as ibdiagnet saves it, and its -p port list)
// and ibsim's net files.
#pragma once

#include "madrigal/smi/subnet/map/builder.h"

namespace madrigal::internal {

inline constexpr size_t kTopologyBytesMax = size_t{256} << 20;

// An error gives the file's name, the line and the cause. What can be left out without changing the
// rest, such as a link to a node that is not there, is a warning in the result instead.
absl::StatusOr<SubnetMapBuilder> LoadTopology(const std::string& path);
absl::StatusOr<SubnetMapBuilder> ParseTopology(std::string_view name, std::string_view text);

}  // namespace madrigal::internal
