// What both ends of an RMPP transfer know about its packets.
#pragma once

#include <absl/status/status.h>

#include "madrigal/mad/wire/internal/rules.h"
#include "madrigal/mad/wire/rmpp.h"

namespace madrigal::internal {

inline constexpr uint8_t kRmppVersion = 1;
// PayloadLength counts everything after the RMPP header, so each segment's class header too.
inline constexpr size_t kRmppHeadersSize = 36;
inline constexpr size_t kSegmentPayloadSize = kMadSize - kRmppHeadersSize;

inline bool IsRmpp(ByteView packet) {
  return HasRmpp(ClassOf(packet)) && Read(packet, RmppHeader::kActive);
}
inline RmppType RmppTypeOf(ByteView packet) { return Read(packet, RmppHeader::kType); }

// The status to abort with if the header is wrong in itself, and otherwise kNormal.
RmppStatus CheckRmppHeader(ByteView packet);

// These answer `packet`: they repeat its headers with the R bit inverted.
Packet MakeAck(ByteView packet, uint32_t segment, uint32_t window_last);
// A STOP for kNoResources, and otherwise an ABORT.
Packet MakeRefusal(ByteView packet, RmppStatus status);

// "WHO ended the RMPP transfer: status 123 (...)".
absl::Status RmppError(std::string_view who, RmppStatus status);

}  // namespace madrigal::internal
