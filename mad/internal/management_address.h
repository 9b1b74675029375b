#pragma once

#include "madrigal/mad/agent_address.h"

namespace madrigal::internal {

// Whether `local` sends as a limited member when it is told to use `p_key`.
bool SendsAsLimitedMember(const PortAttributes& local, uint16_t p_key);

}  // namespace madrigal::internal
