// The kernel's connection manager, through librdmacm. It has only what connects RC QPs.
#pragma once

#include "madrigal/al/internal/event_loop.h"
#include "madrigal/al/provider/provider.h"
#include "madrigal/mad/cm/provider/cm.h"

namespace madrigal::internal {

// Its IDs use only that adapter.
absl::StatusOr<std::unique_ptr<Cm>> OpenLibraryCm(EventLoop& loop, Device& device,
                                                  CmListener& listener);

}  // namespace madrigal::internal
