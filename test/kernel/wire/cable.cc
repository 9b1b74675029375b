#include "madrigal/test/kernel/wire/cable.h"

#include <cstring>

#include <infiniband/verbs.h>

#include "madrigal/mad/wire/internal/p_keys.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::testing_support {
namespace {

using namespace internal;

// The kernel numbers its agents below 2^24.
constexpr uint32_t kNoAgent = 1 << 24;

// The fabric has no way to ask for every request. These are the standard classes, and the vendors'
// classes of ibping and of the tests.
std::vector<MethodRegistration> RequestsForTheKernel() {
  std::vector<MethodRegistration> registrations;
  for (const uint8_t number : std::array<uint8_t, 6>{0x01, 0x81, 0x03, 0x07, 0x30, 0x32}) {
    for (const uint32_t oui : {0x001405U, 0x001406U}) {
      registrations.push_back(
          {number, UsualClassVersion(ManagementClass{number}), oui, std::bitset<128>().set()});
    }
  }
  return registrations;
}

// The fabric has applied the receiver's hop rule, which is the kernel's to apply.
void UndoLastHop(Packet& smp) {
  const bool returning = smp.Get(DirectedHeader::kReturning);
  if (smp.Get(returning ? DirectedHeader::kSourceLid : DirectedHeader::kDestinationLid) !=
      kPermissiveLid)
    return;
  smp.Set(DirectedHeader::kHopPointer,
          static_cast<uint8_t>(smp.Get(DirectedHeader::kHopPointer) + (returning ? 1 : -1)));
}

void WriteGrh(const Datagram& datagram, const Gid& own, wire_packet& packet) {
  constexpr uint8_t kIbaTransport = 0x1B;
  ibv_grh grh{.version_tclass_flow = htobe32(6 << 28),
              .next_hdr = kIbaTransport,
              .hop_limit = datagram.global->hop_limit};
  std::ranges::copy(ToBytes(datagram.global->gid), grh.sgid.raw);
  std::ranges::copy(ToBytes(own), grh.dgid.raw);
  std::memcpy(packet.grh, &grh, sizeof(grh));
  packet.has_grh = 1;
}

void ReadGrh(const wire_packet& packet, const Gid& own, Datagram& datagram) {
  ibv_grh grh{};
  std::memcpy(&grh, packet.grh, sizeof(grh));
  datagram.global = {.gid = own, .hop_limit = grh.hop_limit};
  datagram.destination_gid = GidFromBytes(grh.dgid.raw);
}

}  // namespace

Cable::Inlet::Inlet(Cable& cable, uint32_t number, uint32_t agent) : cable_(cable) {
  cable.nodes_.Attach(cable.port_.node, *this);
  port = cable.port_.port;
  qp = number;
  client = agent;
}

void Cable::Connect(uint32_t qp) { InletFor(qp, kNoAgent).registrations = RequestsForTheKernel(); }

std::optional<Datagram> Cable::Transmit(const wire_packet& packet) {
  if (!inlets_.contains({packet.local_qp, kNoAgent})) return std::nullopt;
  const auto& own = nodes_.subnet().port(port_);
  const Lid to{packet.remote_lid};
  const Lid from{static_cast<uint16_t>(Raw(own.lid()) | (packet.path_bits & PathMask()))};
  const std::vector<uint16_t> p_keys = PKeys();
  Datagram datagram{
      .mad = Packet::FromBytes(packet.mad),
      .source_lid = to == kPermissiveLid ? kPermissiveLid : from,
      .destination_lid = to,
      .source_qp = packet.local_qp,
      .destination_qp = packet.remote_qp,
      .q_key = kGsiQKey,
      .p_key = packet.p_key_index < p_keys.size() ? p_keys[packet.p_key_index] : uint16_t{0},
      .sl = packet.sl};
  if (packet.has_grh != 0) ReadGrh(packet, own.gid(), datagram);
  InletFor(packet.local_qp, static_cast<uint32_t>(datagram.mad.Get(Header::kTid) >> 32));
  nodes_.network().Transmit(port_, datagram);
  return datagram;
}

Cable::Inlet& Cable::InletFor(uint32_t qp, uint32_t agent) {
  return inlets_.try_emplace({qp, agent}, *this, qp, agent).first->second;
}

void Cable::Receive(const Datagram& datagram) const {
  wire_frame frame{
      .kind = WIRE_PACKET,
      .port = port_.port,
      .packet = {.local_qp = datagram.destination_qp,
                 .remote_qp = datagram.source_qp,
                 .remote_lid = Raw(datagram.source_lid),
                 .p_key_index = IndexThatAdmits(datagram.p_key),
                 .sl = datagram.sl,
                 .path_bits = static_cast<uint8_t>(Raw(datagram.destination_lid) & PathMask()),
                 .arrival_port = port_.port}};
  if (datagram.global) WriteGrh(datagram, nodes_.subnet().port(port_).gid(), frame.packet);
  Packet mad = datagram.mad;
  if (IsDirected(mad.bytes)) {
    UndoLastHop(mad);
    // Only the path tells by which of its ports an SMP came to a switch.
    const size_t hops = mad.Get(DirectedHeader::kHopCount);
    if (port_.port == 0)
      frame.packet.arrival_port = mad.bytes.at(DirectedHeader::kReturnPathOffset + hops);
  }
  std::ranges::copy(mad.bytes, frame.packet.mad);
  module_.Write(frame);
}

uint8_t Cable::PathMask() const {
  return static_cast<uint8_t>((1U << nodes_.subnet().port(port_).info.Get(PortInfo::kLmc)) - 1);
}

std::vector<uint16_t> Cable::PKeys() const {
  return nodes_.subnet().node(port_.node).PKeysOf(port_.port);
}

// An SMP's key is not checked, so it may match none.
uint16_t Cable::IndexThatAdmits(uint16_t p_key) const {
  const std::vector<uint16_t> table = PKeys();
  const auto own = std::ranges::find_if(table, std::bind_front(PKeysMatch, p_key));
  return static_cast<uint16_t>(own == table.end() ? 0 : own - table.begin());
}

}  // namespace madrigal::testing_support
