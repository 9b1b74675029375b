// The nodes that the SA knows, as a map.
#pragma once

#include "madrigal/mad/wire/sa.h"
#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal::internal {

// The map has each end port's GUID and LID, and no cables. It fails past the limits of a map.
absl::StatusOr<SubnetMap> MapOfNodeRecords(std::span<const NodeRecord> records);

// The ports of `node` that have a LID, which a map with no cables also shows.
std::vector<PortNumber> PortsWithLids(const SubnetNode& node);

std::optional<NodeIndex> OtherNodeWithLidOf(const SubnetMap& map, PortRef ref);

}  // namespace madrigal::internal
