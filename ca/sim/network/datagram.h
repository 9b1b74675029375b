#pragma once

#include "madrigal/mad/wire/header.h"

namespace madrigal::internal {

// A MAD with the headers that it has on a link.
struct Datagram {
  Packet mad;
  Lid source_lid{};
  Lid destination_lid{};
  uint32_t source_qp = 0;
  uint32_t destination_qp = 0;
  uint32_t q_key = 0;
  uint16_t p_key = kDefaultPKey;
  uint8_t sl = 0;
  std::optional<GlobalRoute> global;  // As the receiver sees it, so with the sender's GID.
  Gid destination_gid;
  bool has_queued = false;  // At its destination's agent.
  bool was_burst = false;   // The software adapters there have had it already.

  bool is_smp() const { return destination_qp == kSmiQp; }
};

}  // namespace madrigal::internal
