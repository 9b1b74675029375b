// OpenSM's partitions.conf:
//
//   Storage=0x10, ipoib, defmember=full : 0x0002c90300100001, ALL_SWITCHES=limited ;
#pragma once

#include "madrigal/ca/sim/manager/sm/partitions.h"

namespace madrigal::internal {

inline constexpr size_t kPartitionsFileBytesMax = size_t{16} << 20;

// An error gives the file's name, the line and the cause.
absl::StatusOr<PartitionPlan> LoadPartitions(const std::string& path);
absl::StatusOr<PartitionPlan> ParsePartitions(std::string_view name, std::string_view text);

// IPoIB's broadcast group of a partition, with OpenSM's defaults.
McMemberRecord BroadcastGroupOf(uint16_t partition);

}  // namespace madrigal::internal
