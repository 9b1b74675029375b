#include "madrigal/mad/rmpp/internal/receiver.h"

namespace madrigal::internal {

RmppReceiver::Step RmppReceiver::OnSegment(ByteView packet) {
  const uint32_t segment = Read(packet, RmppHeader::kSegment);
  if (segment == 0 || segment > window_last_) return {};
  if (complete() || segment <= acknowledged_) return {.answer = Acknowledge(packet)};
  if (segment <= contiguous_ || (held_beyond_ >> (segment - contiguous_ - 1) & 1) != 0) {
    // The sender has timed out. Linux stays silent here, which costs the sender a retry for each
    // round until the whole window is through; telling it what has come refills its retries.
    return contiguous_ > acknowledged_ ? Step{.answer = Acknowledge(packet)} : Step{};
  }
  if (const RmppStatus fault = Store(packet, segment); fault != RmppStatus::kNormal) {
    return {.answer = MakeRefusal(packet, fault), .refused = fault};
  }
  held_beyond_ |= uint64_t{1} << (segment - contiguous_ - 1);
  for (; (held_beyond_ & 1) != 0; held_beyond_ >>= 1) ++contiguous_;
  if (complete()) return {.answer = Acknowledge(packet), .progressed = true, .completed = true};
  if (contiguous_ == window_last_) {
    window_last_ += kWindow;
  } else if (contiguous_ == acknowledged_ || !has_end_of_burst()) {
    return {.progressed = true};
  }
  return {.answer = Acknowledge(packet), .progressed = true};
}

// The sender now waits, so a gap is a loss, and an ACK that opens no window says where it is.
bool RmppReceiver::has_end_of_burst() const {
  return last_segment_ != 0 || (held_beyond_ >> (window_last_ - contiguous_ - 1) & 1) != 0;
}

RmppStatus RmppReceiver::Store(ByteView packet, uint32_t segment) {
  const size_t headers = DataOffset(ClassOf(packet));
  const size_t per_segment = kMadSize - headers;
  const size_t length = Read(packet, RmppHeader::kLengthOrWindow);
  const size_t offset = headers + (segment - 1) * per_segment;
  size_t size = per_segment;
  if (last_segment_ != 0 && segment > last_segment_) return RmppStatus::kInconsistentLast;
  if (Read(packet, RmppHeader::kLast)) {
    if (message_.size() > offset || kRmppHeadersSize + length < headers)
      return RmppStatus::kInconsistentLast;
    // A length above a whole segment's means no padding, as the Windows AL sends it.
    size = std::min(kRmppHeadersSize + length - headers, per_segment);
    last_segment_ = segment;
  }
  // Only the last segment's length counts, but the first one's lets a huge message be refused at
  // once.
  const size_t announced = segment == 1 ? length / kSegmentPayloadSize * per_segment : 0;
  if (std::max(offset + size, announced) > message_bytes_max_) return RmppStatus::kNoResources;
  if (segment == 1) {
    announced_ = announced + kMadSize;
    message_.assign(packet.begin(), packet.begin() + static_cast<ptrdiff_t>(headers));
  }
  Place(packet.subspan(headers, size), offset);
  return RmppStatus::kNormal;
}

// Fresh memory costs more than all else in a long transfer, so it grows in few steps. But the
// length that a sender announces is trusted only in proportion to what it has sent.
void RmppReceiver::Place(ByteView data, size_t offset) {
  constexpr size_t kGrowth = 16;
  const size_t end = offset + data.size();
  if (end > message_.capacity()) {
    size_t room = std::max(announced_, 2 * end);
    while (room > 2 * kGrowth * end) room /= kGrowth;
    message_.reserve(end <= announced_ ? std::min(room, announced_) : room);
  }
  if (offset == message_.size()) {
    message_.insert(message_.end(), data.begin(), data.end());
    return;
  }
  message_.resize(std::max(message_.size(), end));
  std::ranges::copy(data, message_.data() + offset);
}

Packet RmppReceiver::Acknowledge(ByteView packet) {
  acknowledged_ = contiguous_;
  return MakeAck(packet, contiguous_, window_last_);
}

}  // namespace madrigal::internal
