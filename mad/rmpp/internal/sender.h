// The sending end of one RMPP transfer. Packets and time go in, and its owner pulls out what to
// send.
//
// RMPP has no negative ACK. But one that stops short of what was sent and opens no window shows a
// gap, so the segment after it goes again at once. What no ACK shows is left to the timer.
#pragma once

#include "madrigal/mad/rmpp/internal/ack_timer.h"
#include "madrigal/mad/rmpp/internal/packets.h"
#include "madrigal/mad/rmpp/options.h"

namespace madrigal::internal {

class RmppSender {
 public:
  // `message` is the class's headers and then the data, and must outlast the sender. With
  // `expects_response` the transfer is double-sided. Only the reply in such a one has a wider first
  // window.
  RmppSender(ByteView message, const RmppOptions& options, bool expects_response,
             uint32_t first_window = 1);

  // An ACK, STOP or ABORT.
  void OnPacket(ByteView packet, Instant now);
  void OnDeadline();

  // Empty while the window is shut.
  std::optional<Packet> NextToSend(Instant now);
  std::optional<Instant> deadline() const { return deadline_; }
  // Empty until the transfer ends. There may still be a packet to send then.
  const std::optional<absl::Status>& outcome() const { return outcome_; }

  // The ACK for segment 0 with which a double-sided transfer changes direction.
  Packet TurnAround() const;

 private:
  void OnAck(ByteView ack, Instant now);
  void Abort(ByteView offending, RmppStatus status);
  void End(absl::Status outcome);
  Packet Segment(uint32_t number) const;
  // A window that stays shut is probed with its last segment, which draws a fresh ACK.
  uint32_t FirstToResend() const { return std::min(acknowledged_ + 1, window_last_); }

  const ByteView headers_;
  const ByteView data_;
  const uint32_t segment_count_;
  const RmppOptions options_;
  const bool expects_response_;

  uint32_t acknowledged_ = 0;
  uint32_t next_ = 1;
  uint32_t window_last_;
  int retries_used_ = 0;
  bool resends_one_ = false;  // The first segment that is not acknowledged.
  AckTimer timer_;
  std::optional<Packet> control_;  // Goes before any segment.
  std::optional<Instant> deadline_;
  std::optional<absl::Status> outcome_;
};

}  // namespace madrigal::internal
