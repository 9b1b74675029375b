#pragma once

namespace madrigal {

inline constexpr const char* kVersion = "0.1.0";

}  // namespace madrigal
