// A UD queue pair with its completion queue. After an error, or a move of its P_Key within the
// port's table, it starts afresh with the same number and groups. While it cannot, it refuses
// each send with the reason and its number is 0.
#pragma once

#include "madrigal/al/internal/event_loop.h"
#include "madrigal/al/provider/provider.h"
#include "madrigal/al/provider/verbs.h"
#include "madrigal/ca/rdma/verbs_observer.h"
#include "madrigal/mad/wire/internal/p_key_index.h"

namespace madrigal::internal {

struct VerbsChannelPlan {
  Verbs& verbs;  // `pd` keeps it.
  std::shared_ptr<ibv_pd> pd;
  PortNumber port;
  uint32_t q_key;
  uint16_t p_key;
  PKeySource p_keys;
  BufferLender lender;
};

absl::StatusOr<std::unique_ptr<DatagramChannel>> OpenVerbsChannel(EventLoop& loop,
                                                                  VerbsChannelPlan plan,
                                                                  List<VerbsObserver>& observers);

}  // namespace madrigal::internal
