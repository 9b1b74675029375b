// A UD queue pair with its completion queue.
#pragma once

#include <infiniband/verbs.h>

#include "madrigal/al/internal/event_loop.h"
#include "madrigal/al/provider/provider.h"

namespace madrigal::internal {

struct VerbsChannelPlan {
  std::shared_ptr<ibv_pd> pd;
  PortNumber port;
  uint32_t q_key;
  uint16_t p_key;
  uint16_t p_key_index;
  BufferLender lender;
};

absl::StatusOr<std::unique_ptr<DatagramChannel>> OpenVerbsChannel(EventLoop& loop,
                                                                  VerbsChannelPlan plan);

}  // namespace madrigal::internal
