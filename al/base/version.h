#pragma once

namespace madrigal {

inline constexpr const char* kVersion = "1.0.0";

}  // namespace madrigal
