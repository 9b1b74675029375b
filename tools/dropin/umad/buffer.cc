#include "madrigal/tools/dropin/umad/buffer.h"

#include <atomic>
#include <cstdio>
#include <cstring>

namespace madrigal::umad {
namespace {

std::atomic<bool> long_header = false;
std::atomic<int> debug_level = 0;

ib_user_mad& HeaderOf(void* umad) { return *static_cast<ib_user_mad*>(umad); }

}  // namespace

void UseLongHeader() { long_header = true; }

v1::Address ReadAddress(const ib_mad_addr_t& address) {
  v1::Address to{.lid = Lid{be16toh(address.lid)},
                 .qp = be32toh(address.qpn),
                 .sl = address.sl,
                 .path_bits = address.path_bits};
  if (address.grh_present != 0) {
    const Gid gid{be64toh(address.ib_gid.global.subnet_prefix),
                  Guid{be64toh(address.ib_gid.global.interface_id)}};
    to.global = {gid, address.gid_index, address.hop_limit, address.traffic_class,
                 be32toh(address.flow_label)};
  }
  return to;
}

ib_mad_addr_t WriteAddress(const v1::Address& address, uint16_t p_key_index) {
  ib_mad_addr_t out{.qpn = htobe32(address.qp),
                    .lid = htobe16(Raw(address.lid)),
                    .sl = address.sl,
                    .path_bits = address.path_bits};
  out.pkey_index = p_key_index;
  if (const std::optional<v1::GlobalRoute>& global = address.global) {
    out.grh_present = 1;
    out.gid_index = global->source_gid_index;
    out.hop_limit = global->hop_limit;
    out.traffic_class = global->traffic_class;
    out.ib_gid.global = {htobe64(global->gid.prefix), htobe64(Raw(global->gid.guid))};
    out.flow_label = htobe32(global->flow_label);
  }
  return out;
}

}  // namespace madrigal::umad

using namespace madrigal::umad;

size_t umad_size() {
  return long_header ? sizeof(ib_user_mad) : offsetof(ib_user_mad, addr.pkey_index);
}

void* umad_get_mad(void* umad) { return static_cast<char*>(umad) + umad_size(); }

int umad_status(void* umad) { return static_cast<int>(HeaderOf(umad).status); }

ib_mad_addr_t* umad_get_mad_addr(void* umad) { return &HeaderOf(umad).addr; }

int umad_set_grh(void* umad, void* mad_addr) {
  ib_mad_addr_t& address = HeaderOf(umad).addr;
  address.grh_present = mad_addr != nullptr;
  if (const auto* wanted = static_cast<const ib_mad_addr_t*>(mad_addr)) {
    address.ib_gid = wanted->ib_gid;
    address.hop_limit = wanted->hop_limit;
    address.traffic_class = wanted->traffic_class;
    address.flow_label = htobe32(wanted->flow_label);  // The caller's is in host order.
  }
  return 0;
}

int umad_set_addr_net(void* umad, __be16 dlid, __be32 dqp, int sl, __be32 qkey) {
  ib_mad_addr_t& address = HeaderOf(umad).addr;
  address.lid = dlid;
  address.qpn = dqp;
  address.sl = static_cast<uint8_t>(sl);
  address.qkey = qkey;
  return 0;
}

int umad_set_addr(void* umad, int dlid, int dqp, int sl, int qkey) {
  return umad_set_addr_net(umad, htobe16(static_cast<uint16_t>(dlid)),
                           htobe32(static_cast<uint32_t>(dqp)), sl,
                           htobe32(static_cast<uint32_t>(qkey)));
}

int umad_set_pkey(void* umad, int pkey_index) {
  if (long_header) HeaderOf(umad).addr.pkey_index = static_cast<uint16_t>(pkey_index);
  return 0;
}

int umad_get_pkey(void* umad) { return long_header ? HeaderOf(umad).addr.pkey_index : 0; }

int umad_debug(int level) {
  if (level >= 0) debug_level = level;
  return debug_level;
}

void umad_addr_dump(ib_mad_addr_t* addr) {
  std::fprintf(stderr, "umad address: lid %u qp %u q_key %#x sl %u p_key_index %u",
               be16toh(addr->lid), be32toh(addr->qpn), be32toh(addr->qkey), addr->sl,
               addr->pkey_index);
  std::array<char, INET6_ADDRSTRLEN> gid{};
  if (addr->grh_present != 0) {
    std::fprintf(stderr, " gid %s gid_index %u hop_limit %u traffic_class %u flow_label %#x",
                 inet_ntop(AF_INET6, addr->gid, gid.data(), gid.size()), addr->gid_index,
                 addr->hop_limit, addr->traffic_class, be32toh(addr->flow_label));
  }
  std::fputc('\n', stderr);
}

void umad_dump(void* umad) {
  ib_user_mad& header = HeaderOf(umad);
  std::fprintf(stderr, "umad header: agent %u status %#x timeout %u ms\n", header.agent_id,
               header.status, header.timeout_ms);
  umad_addr_dump(&header.addr);
}
