// The times that the codes in a QP's attributes stand for.
#pragma once

#include "madrigal/al/types.h"

namespace madrigal::internal {

inline constexpr uint8_t kTimerCodeMax = 31;
inline constexpr uint8_t kRnrRetriesForEver = 7;

// IBA 9.7.6.1.3. Code 0 means that there is no timeout.
constexpr Duration AckTimeoutOf(uint8_t code) { return Duration(int64_t{4096} << code); }

// IBA 9.7.5.2.8: 10, 20, 30, 40, 60, 80, 120 us and so on. Code 0 is the longest, as if it were 32.
constexpr Duration RnrDelayOf(uint8_t code) {
  constexpr Duration kUnit = std::chrono::microseconds(10);
  if (code == 1) return kUnit;
  const int step = code == 0 ? 32 : code;
  return kUnit * ((2 + step % 2) << (step / 2 - 1));
}

}  // namespace madrigal::internal
