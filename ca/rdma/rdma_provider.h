// The machine's adapters: libibumad for MADs, and libibverbs for events and for what sysfs lacks.
#pragma once

#include "madrigal/al/internal/event_loop.h"
#include "madrigal/al/provider/provider.h"

namespace madrigal::internal {

std::unique_ptr<Provider> MakeRdmaProvider(EventLoop& loop);

}  // namespace madrigal::internal
