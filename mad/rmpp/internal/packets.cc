#include "madrigal/mad/rmpp/internal/packets.h"

#include "madrigal/al/base/status.h"

namespace madrigal::internal {
namespace {

// From kTookTooLong on.
constexpr std::string_view kAbortReasons[] = {
    "it took too long",
    "the last segment's length is impossible",
    "the First flag and the segment number disagree",
    "a packet has an unknown type",
    "an ACK's window is below its segment",
    "an ACK is for a segment that was not sent",
    "a packet has an illegal status",
    "the RMPP version is not supported",
    "there were too many retries",
    "no reason is given",
};

bool IsAbortStatus(RmppStatus status) {
  return status >= RmppStatus::kTookTooLong && status <= RmppStatus::kUnspecified;
}

Packet MakeAnswer(ByteView packet, RmppType type) {
  return Packet::FromBytes(packet.first(DataOffset(ClassOf(packet))))
      .Set(Header::kMethod, static_cast<Method>(Raw(MethodOf(packet)) ^ kResponseBit))
      .Set(RmppHeader::kVersion, kRmppVersion)
      .Set(RmppHeader::kType, type)
      .Set(RmppHeader::kFirst, false)
      .Set(RmppHeader::kLast, false)
      .Set(RmppHeader::kStatus, RmppStatus::kNormal)
      .Set(RmppHeader::kSegment, 0)
      .Set(RmppHeader::kLengthOrWindow, 0);
}

}  // namespace

RmppStatus CheckRmppHeader(ByteView packet) {
  if (Read(packet, RmppHeader::kVersion) != kRmppVersion) return RmppStatus::kUnsupportedVersion;
  const RmppType type = RmppTypeOf(packet);
  if (type < RmppType::kData || type > RmppType::kAbort) return RmppStatus::kBadType;
  const RmppStatus status = Read(packet, RmppHeader::kStatus);
  const bool legal =
      type == RmppType::kAbort
          ? IsAbortStatus(status)
          : status == (type == RmppType::kStop ? RmppStatus::kNoResources : RmppStatus::kNormal);
  if (!legal) return RmppStatus::kIllegalStatus;
  const uint32_t segment = Read(packet, RmppHeader::kSegment);
  if (type == RmppType::kData && Read(packet, RmppHeader::kFirst) != (segment == 1))
    return RmppStatus::kInconsistentFirst;
  if (type == RmppType::kAck && Read(packet, RmppHeader::kLengthOrWindow) < segment)
    return RmppStatus::kWindowTooSmall;
  return RmppStatus::kNormal;
}

Packet MakeAck(ByteView packet, uint32_t segment, uint32_t window_last) {
  return MakeAnswer(packet, RmppType::kAck)
      .Set(RmppHeader::kSegment, segment)
      .Set(RmppHeader::kLengthOrWindow, window_last);
}

Packet MakeRefusal(ByteView packet, RmppStatus status) {
  return MakeAnswer(packet, status == RmppStatus::kNoResources ? RmppType::kStop : RmppType::kAbort)
      .Set(RmppHeader::kStatus, status);
}

absl::Status RmppError(std::string_view who, RmppStatus status) {
  const std::string_view reason = IsAbortStatus(status)
                                      ? kAbortReasons[Raw(status) - Raw(RmppStatus::kTookTooLong)]
                                      : "the receiver has no room for the message";
  return Error(IsAbortStatus(status) ? Code::kAborted : Code::kResourceExhausted,
               "{} ended the RMPP transfer with status {} ({})", who, Raw(status), reason);
}

}  // namespace madrigal::internal
