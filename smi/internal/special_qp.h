// The special-QP service: it sits between a dispatcher and a provider's QP0 or QP1, decides whether
// each MAD is local or remote, and applies whatever rules the provider leaves to it.
#pragma once

#include "madrigal/al/internal/tree.h"

namespace madrigal::internal {

// For AlServices::wrap_channel.
std::unique_ptr<Channel> AddSpecialQpService(CaObject& ca, PortNumber port, QpType type,
                                             std::unique_ptr<Channel> channel);

}  // namespace madrigal::internal
