// The vendor class of infiniband-diags' ibping. A Get is answered with the host's name.
#pragma once

#include "madrigal/mad/wire/header.h"

namespace madrigal::remote {

inline constexpr ManagementClass kPingClass{0x32};
inline constexpr uint32_t kOpenIbOui = 0x001405;

}  // namespace madrigal::remote
