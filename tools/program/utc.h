#pragma once

#include <chrono>
#include <string>

namespace madrigal::cli {

// "2026-12-25T08:30:41.000Z".
std::string Utc(std::chrono::system_clock::time_point time);
inline std::string UtcNow() { return Utc(std::chrono::system_clock::now()); }

}  // namespace madrigal::cli
