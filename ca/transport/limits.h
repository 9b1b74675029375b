// What a software adapter allows. Most are those of a ConnectX-5, so that what fits there fits
// here.
#pragma once

#include <cstdint>

namespace madrigal::transport {

inline constexpr uint32_t kWorkRequestsMax = 32'768;  // In one queue.
inline constexpr uint32_t kSgesMax = 30;
inline constexpr uint32_t kInlineBytesMax = 1024;
inline constexpr uint32_t kCqEntriesMax = (uint32_t{1} << 22) - 1;
inline constexpr uint32_t kMessageBytesMax = uint32_t{1} << 30;
inline constexpr uint8_t kReadsInFlightMax = 16;  // Atomics count too.
inline constexpr uint32_t kRegionsMax = (uint32_t{1} << 24) - 1;
inline constexpr int kOtherObjectsMax = 1 << 24;

}  // namespace madrigal::transport
