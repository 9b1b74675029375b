#include "madrigal/mad/rmpp/internal/sender.h"

#include "madrigal/al/base/status.h"

namespace madrigal::internal {
namespace {

uint32_t CountSegments(size_t data_size, size_t per_segment) {
  return static_cast<uint32_t>(std::max<size_t>(1, (data_size + per_segment - 1) / per_segment));
}

}  // namespace

RmppSender::RmppSender(ByteView message, const RmppOptions& options, bool expects_response,
                       uint32_t first_window)
    : headers_(message.first(DataOffset(ClassOf(message)))),
      data_(message.subspan(headers_.size())),
      segment_count_(CountSegments(data_.size(), kMadSize - headers_.size())),
      options_(options),
      expects_response_(expects_response),
      window_last_(std::max(first_window, 1U)),
      timer_(options.ack_timeout) {}

void RmppSender::OnPacket(ByteView packet, Instant now) {
  if (const RmppStatus fault = CheckRmppHeader(packet); fault != RmppStatus::kNormal)
    return Abort(packet, fault);
  if (RmppTypeOf(packet) == RmppType::kAck) return OnAck(packet, now);
  End(RmppError("the peer", Read(packet, RmppHeader::kStatus)));
}

void RmppSender::OnAck(ByteView ack, Instant now) {
  const uint32_t segment = Read(ack, RmppHeader::kSegment);
  const uint32_t window_last = Read(ack, RmppHeader::kLengthOrWindow);
  if (segment > segment_count_ || segment > window_last_)
    return Abort(ack, RmppStatus::kSegmentTooBig);
  if (segment < acknowledged_) return;
  if (segment == segment_count_) {
    // Linux ignores a final ACK that lowers the window, and then times out for no good reason.
    acknowledged_ = segment;
    if (expects_response_) control_ = TurnAround();
    return End(absl::OkStatus());
  }
  if (outcome_ || window_last < window_last_) return;
  const bool opens_window = std::exchange(window_last_, window_last) < window_last;
  if (segment == acknowledged_) return;
  acknowledged_ = segment;
  // Only an ACK that brings news counts, so repeats of one cannot multiply the segments.
  resends_one_ = !opens_window && next_ > segment + 1;
  next_ = std::max(next_, segment + 1);
  retries_used_ = 0;
  timer_.OnProgress(now);
}

void RmppSender::OnDeadline() {
  if (outcome_) return;
  const AckTimer::Expiry expiry = timer_.Expire();
  // The peer may only be late, and one segment is enough to ask ours what it lacks. Linux's does
  // not tell, so later they all go.
  if (expiry == AckTimer::Expiry::kFirstEarly) {
    resends_one_ = true;
    return;
  }
  if (expiry == AckTimer::Expiry::kEarly || retries_used_++ < options_.retries) {
    next_ = FirstToResend();
    return;
  }
  control_ = TurnAround()
                 .Set(RmppHeader::kType, RmppType::kAbort)
                 .Set(RmppHeader::kStatus, RmppStatus::kTooManyRetries)
                 .Set(RmppHeader::kLengthOrWindow, 0);
  End(Error(Code::kDeadlineExceeded, "RMPP segment {} of {} was not acknowledged in {} tries",
            acknowledged_ + 1, segment_count_, retries_used_));
}

std::optional<Packet> RmppSender::NextToSend(Instant now) {
  if (control_) return std::exchange(control_, std::nullopt);
  if (outcome_) return std::nullopt;
  const bool resends = std::exchange(resends_one_, false) && FirstToResend() < next_;
  if (!resends && next_ > std::min(window_last_, segment_count_)) return std::nullopt;
  deadline_ = timer_.Start(now);
  return Segment(resends ? FirstToResend() : next_++);
}

Packet RmppSender::TurnAround() const {
  return MakeAck(Segment(1).bytes, 0, 1).Set(Header::kMethod, MethodOf(headers_));
}

void RmppSender::Abort(ByteView offending, RmppStatus status) {
  control_ = MakeRefusal(offending, status);
  End(RmppError("this end", status));
}

void RmppSender::End(absl::Status outcome) {
  if (!outcome_) outcome_ = std::move(outcome);
  deadline_.reset();
}

Packet RmppSender::Segment(uint32_t number) const {
  const size_t per_segment = kMadSize - headers_.size();
  const size_t padding = segment_count_ * per_segment - data_.size();
  const bool first = number == 1;
  const bool last = number == segment_count_;
  const size_t length = first  ? segment_count_ * kSegmentPayloadSize - padding
                        : last ? kSegmentPayloadSize - padding
                               : 0;
  Packet packet = Packet::FromBytes(headers_);
  std::ranges::copy(
      data_.subspan((number - 1) * per_segment, last ? per_segment - padding : per_segment),
      &packet.bytes[headers_.size()]);
  return packet.Set(RmppHeader::kVersion, kRmppVersion)
      .Set(RmppHeader::kType, RmppType::kData)
      .Set(RmppHeader::kActive, true)
      .Set(RmppHeader::kFirst, first)
      .Set(RmppHeader::kLast, last)
      .Set(RmppHeader::kStatus, RmppStatus::kNormal)
      .Set(RmppHeader::kSegment, number)
      .Set(RmppHeader::kLengthOrWindow, static_cast<uint32_t>(length));
}

}  // namespace madrigal::internal
