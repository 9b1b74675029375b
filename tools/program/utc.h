#pragma once

#include <cstdint>
#include <string>

namespace madrigal::cli {

// A wall time is in nanoseconds since 1970.
int64_t WallTimeNow();

// "2026-12-25T08:30:41.000Z".
std::string Utc(int64_t wall_time);
inline std::string UtcNow() { return Utc(WallTimeNow()); }

}  // namespace madrigal::cli
