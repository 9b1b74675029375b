// QP0 or QP1 of a real port, through libibumad.
#pragma once

#include "madrigal/al/internal/event_loop.h"
#include "madrigal/al/provider/provider.h"
#include "madrigal/ca/rdma/inventory.h"
#include "madrigal/mad/wire/internal/p_key_index.h"

namespace madrigal::internal {

// What the channel needs from its device.
struct UmadContext {
  ChangeReports change_reports;
  PKeySource p_keys;
  std::function<void()> on_removed;
  std::optional<PortNumber> carrier_port;
};

absl::StatusOr<std::unique_ptr<Channel>> OpenUmadChannel(EventLoop& loop, const DevicePort& device,
                                                         QpType type, UmadContext context);

}  // namespace madrigal::internal
