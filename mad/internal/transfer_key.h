#pragma once

#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {

// Names an RMPP transfer by what its DATA packets and their answers have in common.
struct TransferKey {
  // For a packet that came from `peer` or goes there. `ours` says which end began the transaction:
  // then the provider owns the upper half of the TID, and the lower half is enough.
  TransferKey(ByteView packet, const Address& peer, bool ours)
      : tid(ours ? TidLowOf(packet) : Read(packet, Header::kTid)),
        management_class(ClassOf(packet)),
        ours(ours) {
    if (ours) return;
    lid = peer.lid;
    qp = peer.qp;
    if (peer.global) gid = peer.global->gid;
  }

  // A packet with the R bit comes from the end that did not begin the transaction.
  static TransferKey OfReceived(ByteView packet, const Address& from) {
    return {packet, from, IsResponse(packet)};
  }
  static TransferKey OfSent(ByteView packet, const Address& to) {
    return {packet, to, !IsResponse(packet)};
  }

  auto operator<=>(const TransferKey&) const = default;

  uint64_t tid;
  ManagementClass management_class;
  bool ours;
  Lid lid{};
  uint32_t qp = 0;
  Gid gid;
};

}  // namespace madrigal::internal
