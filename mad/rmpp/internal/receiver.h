// The receiving end of one RMPP transfer. Segments go in, and what to answer comes out.
#pragma once

#include <vector>

#include "madrigal/mad/rmpp/internal/packets.h"

namespace madrigal::internal {

class RmppReceiver {
 public:
  // As in Linux.
  static constexpr uint32_t kWindow = 64;

  struct Step {
    std::optional<Packet> answer;
    bool progressed = false;  // The segment was a new one.
    bool completed = false;   // True once only.
    RmppStatus refused =
        RmppStatus::kNormal;  // Otherwise the transfer is over, and `answer` says so.
  };

  explicit RmppReceiver(size_t message_bytes_max) : message_bytes_max_(message_bytes_max) {}

  // A DATA packet that has passed CheckRmppHeader(). After completion it repeats the final ACK.
  Step OnSegment(ByteView packet);

  // Segment 1's headers and then all the data.
  std::vector<uint8_t> TakeMessage() { return std::move(message_); }

 private:
  RmppStatus Store(ByteView packet, uint32_t segment);
  void Place(ByteView data, size_t offset);
  Packet Acknowledge(ByteView packet);
  bool has_end_of_burst() const;
  bool complete() const { return last_segment_ != 0 && contiguous_ == last_segment_; }

  const size_t message_bytes_max_;
  std::vector<uint8_t> message_;
  size_t announced_ = 0;  // At least the size that the first segment gives, if it gives one.
  uint32_t contiguous_ = 0;
  uint64_t held_beyond_ = 0;  // Bit i: segment contiguous_ + 1 + i has come.
  uint32_t acknowledged_ = 0;
  uint32_t window_last_ = 1;
  uint32_t last_segment_ = 0;  // 0 until it is known.
};

}  // namespace madrigal::internal
