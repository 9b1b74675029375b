#include "madrigal/tools/dropin/umad/send_precheck.h"

#include "madrigal/mad/rmpp/internal/packets.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::umad {

using namespace internal;

bool IsRequest(const remote::Send& send) {
  return send.mad.size() >= kCommonHeaderSize && !IsResponse(send.mad);
}

// Of a response that comes in segments, only the first counts.
bool EndsRequest(ByteView received, bool has_expired) {
  const Packet packet = Packet::FromBytes(received);
  if (has_expired) return !IsResponse(packet.bytes);
  return IsResponse(packet.bytes) && (!IsRmpp(packet.bytes) || packet.Get(RmppHeader::kFirst));
}

bool SendPrecheck::Note(const remote::Send& send) {
  if (!IsRequest(send)) return false;
  const Packet packet = Packet::FromBytes(send.mad);
  // A TID that is still pending would be refused, and programs count theirs up.
  const auto tid = static_cast<uint32_t>(packet.Get(Header::kTid));
  const bool is_new = pending_ == 0 || tid > highest_tid_;
  if (is_new) highest_tid_ = tid;
  if (send.timeout == Duration::zero()) return false;
  ++pending_;
  return is_new && pending_ <= pending_max_ && send.mad.size() == kMadSize &&
         !IsRmpp(packet.bytes) && HasSureAddress(packet, send);
}

bool SendPrecheck::HasSureAddress(const Packet& packet, const remote::Send& send) const {
  if (send.to.global || IsSmpClass(ClassOf(packet.bytes)) != (type_ == QpType::kSmi)) return false;
  if (type_ == QpType::kGsi)
    return IsUnicast(send.to.lid) && send.to.qp == kGsiQp && send.p_key_index == 0;
  if (!IsDirected(packet.bytes)) return IsUnicast(send.to.lid);
  const uint8_t hops = packet.Get(DirectedHeader::kHopCount);
  return packet.Get(DirectedHeader::kSourceLid) == kPermissiveLid &&
         packet.Get(DirectedHeader::kDestinationLid) == kPermissiveLid &&
         !packet.Get(DirectedHeader::kReturning) && packet.Get(DirectedHeader::kHopPointer) == 0 &&
         hops <= DirectedHeader::kHopsMax &&
         (hops == 0 || packet.bytes[DirectedHeader::kInitialPathOffset + 1] == port_);
}

}  // namespace madrigal::umad
