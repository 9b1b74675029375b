#include "madrigal/ca/sim/data/burst_forms.h"

namespace madrigal::internal {
namespace {

using remote::BurstHeader;
using remote::Opcode;
using remote::TransportService;

// IBA 9.3: the extended transport headers, in all of the burst's packets together.
uint32_t ExtendedHeaderBytesOf(const BurstHeader& header) {
  constexpr uint32_t kDeth = 8;
  constexpr uint32_t kReth = 16;
  constexpr uint32_t kAtomicEth = 28;
  constexpr uint32_t kAeth = 4;
  if (IsResponse(header.opcode)) return kAeth;
  if (IsAtomic(header.opcode)) return kAtomicEth;
  if (header.opcode == Opcode::kReadRequest) return kReth;
  return (header.service == TransportService::kUd ? kDeth : 0) +
         (header.opcode == Opcode::kWrite && header.is_first() ? kReth : 0) +
         (header.Has(BurstHeader::kImmediate) && header.is_last() ? 4 : 0);
}

}  // namespace

bool IsWellFormed(const BurstHeader& header) {
  if (!remote::IsValid(header.mtu)) return false;
  if (header.service == TransportService::kUd)
    return header.opcode == Opcode::kSend && header.packet_count() == 1;
  if (header.opcode == Opcode::kSend || header.opcode == Opcode::kWrite) return true;
  if (header.service != TransportService::kRc) return false;
  if (header.opcode == Opcode::kAtomicResponse) return header.size == sizeof(uint64_t);
  return header.opcode == Opcode::kReadResponse ||
         (header.size == 0 && header.opcode <= Opcode::kLost);
}

Cargo CargoOf(const BurstHeader& header, Dice& dice) {
  // The LRH, the BTH and the ICRC, and perhaps a GRH.
  const uint32_t per_packet = 8 + 12 + 4 + (header.Has(BurstHeader::kGlobal) ? 40 : 0);
  const uint32_t packets = header.packet_count();
  return {.dice = dice,
          .destination_lid = header.destination_lid,
          .p_key = header.p_key,
          .can_wait = header.service == TransportService::kRc,
          .packets = packets,
          .words = (packets * per_packet + ExtendedHeaderBytesOf(header) + header.size + 3) / 4,
          .payload_max = std::min(header.size, remote::BytesOf(header.mtu))};
}

bool IsMad(const BurstHeader& header) {
  return header.service == TransportService::kUd && header.size == kMadSize;
}

Datagram DatagramOf(const remote::Burst& burst) {
  const BurstHeader& header = burst.header;
  Datagram datagram{.source_lid = header.source_lid,
                    .destination_lid = header.destination_lid,
                    .source_qp = header.source_qp,
                    .destination_qp = header.destination_qp,
                    .q_key = header.key,
                    .p_key = header.p_key,
                    .sl = header.sl,
                    .destination_gid = header.destination_gid,
                    .was_burst = IsMulticast(header.destination_lid)};
  if (IsMad(header)) datagram.mad = Packet::FromBytes(burst.payload);
  if (header.Has(BurstHeader::kGlobal))
    datagram.global = {header.source_gid, 0, header.hop_limit, header.traffic_class,
                       header.flow_label};
  return datagram;
}

remote::Burst BurstOf(const Datagram& datagram) {
  const GlobalRoute route = datagram.global.value_or(GlobalRoute());
  return {{.size = kMadSize,
           .opcode = Opcode::kSend,
           .service = TransportService::kUd,
           .flags = datagram.global ? BurstHeader::kGlobal : uint8_t{0},
           .source_qp = datagram.source_qp,
           .destination_qp = datagram.destination_qp,
           .source_lid = datagram.source_lid,
           .destination_lid = datagram.destination_lid,
           .p_key = datagram.p_key,
           .sl = datagram.sl,
           .length = kMadSize,
           .key = datagram.q_key,
           .flow_label = route.flow_label,
           .source_gid = route.gid,
           .destination_gid = datagram.destination_gid,
           .hop_limit = route.hop_limit,
           .traffic_class = route.traffic_class},
          datagram.mad.bytes};
}

}  // namespace madrigal::internal
