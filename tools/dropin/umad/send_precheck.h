// Tells which sends the daemon is sure to accept, so that umad_send() need not wait to hear it.
#pragma once

#include "madrigal/al/al.h"
#include "madrigal/ca/protocol/protocol.h"
#include "madrigal/mad/wire/header.h"

namespace madrigal::umad {

// For one agent. It errs towards waiting.
class SendPrecheck {
 public:
  SendPrecheck() = default;
  // At most `pending_max` requests go without waiting for the daemon. `port` is 0 on a switch.
  SendPrecheck(QpType type, PortNumber port, uint32_t pending_max)
      : type_(type), port_(port), pending_max_(pending_max) {}

  // Call before every send. Returns whether the daemon is sure to accept it.
  bool Note(const remote::Send& send);
  // Call for every response, expiry and refused request.
  void NoteEnd() { pending_ -= std::min(pending_, 1U); }

 private:
  bool HasSureAddress(const Packet& packet, const remote::Send& send) const;

  QpType type_ = QpType::kGsi;
  PortNumber port_ = 0;
  uint32_t pending_max_ = 0;
  uint32_t pending_ = 0;
  uint32_t highest_tid_ = 0;  // Of the pending requests.
};

bool IsRequest(const remote::Send& send);
bool EndsRequest(ByteView received, bool has_expired);

}  // namespace madrigal::umad
