#pragma once

#include <string_view>

namespace madrigal::preload {

// What the software adapter gives as its file in /dev/infiniband. No real one has that name.
inline constexpr std::string_view kDeviceName = "uverbs_madrigal";

}  // namespace madrigal::preload
