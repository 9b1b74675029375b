// What a software adapter and its embedded fabric pass to each other.
//
// A burst is a run of consecutive packets of one message, under one header. The fabric routes it
// once and counts it as the packets that it stands for. Any part of a burst is a burst too, so the
// fabric can lose one packet and deliver the others. The layout is part of the daemon's protocol,
// and is in the machine's own byte order.
#pragma once

#include <algorithm>
#include <cstddef>

#include "madrigal/al/types.h"

namespace madrigal::remote {

inline constexpr uint32_t kBurstBytesMax = uint32_t{64} << 10;
// How long UC and UD packets wait for a receiving program that is behind, before they are dropped.
// On a busy machine a program may go without a core for that long.
inline constexpr Duration kSlowReceiverPatience = std::chrono::milliseconds(250);
inline constexpr uint32_t kPsnMask = 0xFF'FFFF;
inline constexpr uint32_t kQpNumberMask = 0xFF'FFFF;
inline constexpr uint32_t kMulticastQp = 0xFF'FFFF;

// IBA 9.2.1.
enum class TransportService : uint8_t { kRc = 0, kUc = 1, kUd = 3 };

enum class Opcode : uint8_t {
  kPadding = 0,  // Fills a ring up to its end.

  kSend = 1,
  kWrite = 2,
  kReadRequest = 3,
  kCompareSwap = 4,
  kFetchAdd = 5,

  kAck = 6,  // Its PSN, like that of a NAK, is the one that the responder expects next.
  kNak = 7,
  kReadResponse = 8,
  kAtomicResponse = 9,  // The payload is the original value.

  // Notices cross no link. They tell a requester when no response will come, so that the ACK timer
  // need not run while a peer is merely slow.
  kLost = 10,      // A responder sends this one too, for a request that it drops in silence.
  kHeldUp = 11,    // A link is stalled or a queue is full, which on a fabric loses nothing.
  kPeerGone = 12,  // The peer's QP has been destroyed, with whatever it had not yet read.
  kEvent = 13,     // `key` is an ibv_event_type, and `immediate` the port's number.

  // Tells the fabric that the source QP has been destroyed. As a call it would wait for a daemon.
  kRemoveQp = 14,
};

constexpr bool IsRequest(Opcode opcode) {
  return opcode >= Opcode::kSend && opcode <= Opcode::kFetchAdd;
}
constexpr bool IsResponse(Opcode opcode) {
  return opcode >= Opcode::kAck && opcode <= Opcode::kAtomicResponse;
}
constexpr bool IsAtomic(Opcode opcode) {
  return opcode == Opcode::kCompareSwap || opcode == Opcode::kFetchAdd;
}

// IBA 9.7.5.2.4. The low five bits of an RNR NAK hold the code of its timer.
enum class Syndrome : uint8_t {
  kAck = 0x00,
  kReceiverNotReady = 0x20,
  kSequenceError = 0x60,
  kInvalidRequest = 0x61,
  kRemoteAccessError = 0x62,
  kRemoteOperationalError = 0x63,
};
inline constexpr uint8_t kRnrTimerMask = 0x1F;

constexpr bool IsGroup(const Gid& gid) { return gid.prefix >> 56 == 0xFF; }
constexpr bool IsValid(Mtu mtu) { return mtu >= Mtu::k256 && mtu <= Mtu::k4096; }
constexpr uint32_t BytesOf(Mtu mtu) { return uint32_t{128} << Raw(mtu); }
// An empty message takes one packet.
constexpr uint32_t PacketsFor(uint64_t bytes, Mtu mtu) {
  return std::max<uint32_t>(1, static_cast<uint32_t>((bytes + BytesOf(mtu) - 1) >> (7 + Raw(mtu))));
}

// The fabric overwrites the service, the P_Key, and the source's LID and GID, from what it knows of
// the source QP. Of the source LID that it is given it keeps only the path bits.
struct BurstHeader {
  static constexpr uint8_t kGlobal = 1;
  static constexpr uint8_t kImmediate = 2;
  static constexpr uint8_t kSolicited = 4;

  uint32_t size = 0;  // Of the payload that follows.
  Opcode opcode = Opcode::kPadding;
  TransportService service = TransportService::kRc;
  uint8_t flags = 0;
  Syndrome syndrome = Syndrome::kAck;
  uint32_t source_qp = 0;
  uint32_t destination_qp = 0;
  Lid source_lid{};
  Lid destination_lid{};
  uint16_t p_key = 0;
  uint8_t sl = 0;
  Mtu mtu = Mtu::k256;
  uint32_t psn = 0;
  // How often the requester has gone back. Responses and notices repeat it, so that those of an
  // earlier attempt do not count twice.
  uint32_t attempt = 0;
  uint32_t offset = 0;  // Of this burst in its message.
  uint32_t length = 0;  // Of the message.
  uint32_t key = 0;     // The R_Key or the Q_Key.
  uint32_t immediate = 0;
  uint64_t address = 0;    // Of the message's first byte.
  uint32_t read_size = 0;  // How much a read request asks for, from `offset` on.
  uint32_t flow_label = 0;
  uint64_t swap_or_add = 0;
  uint64_t compare = 0;
  Gid source_gid{};
  Gid destination_gid{};
  uint8_t hop_limit = 0;
  uint8_t traffic_class = 0;
  std::array<uint8_t, 14> reserved{};

  bool Has(uint8_t flag) const { return (flags & flag) != 0; }
  bool is_first() const { return offset == 0; }
  bool is_last() const { return uint64_t{offset} + size == length; }
  // The MTU must be valid.
  uint32_t packet_count() const { return PacketsFor(size, mtu); }
};

static_assert(sizeof(BurstHeader) == 128 && offsetof(BurstHeader, psn) == 24);
static_assert(offsetof(BurstHeader, address) == 48 && offsetof(BurstHeader, hop_limit) == 112);

struct Burst {
  BurstHeader header;
  ByteView payload;

  // Up to `count` packets, from the one numbered `first`, which the burst must have.
  Burst Part(uint32_t first, uint32_t count) const {
    const uint32_t skipped = first * BytesOf(header.mtu);
    Burst part = *this;
    part.header.psn = (header.psn + first) & kPsnMask;
    part.header.offset += skipped;
    part.header.size = std::min(header.size - skipped, count * BytesOf(header.mtu));
    part.payload = payload.subspan(skipped, part.header.size);
    return part;
  }
};

}  // namespace madrigal::remote
