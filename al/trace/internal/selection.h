// What a selection chooses trace points by. The numbers of components and levels are in trace
// files.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace madrigal::trace {

enum class Component : uint8_t { kAl, kPnp, kMad, kSmi, kCa };
inline constexpr std::array<std::string_view, 5> kComponentNames{"al", "pnp", "mad", "smi", "ca"};

enum class Level : uint8_t { kOff, kError, kEvent, kCall, kReference };
inline constexpr std::array<std::string_view, 5> kLevelNames{"off", "error", "event", "call",
                                                             "reference"};

}  // namespace madrigal::trace
