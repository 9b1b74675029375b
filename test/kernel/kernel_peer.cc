#include "madrigal/test/kernel/kernel_peer.h"

#include <arpa/inet.h>

#include <algorithm>
#include <system_error>

#include <infiniband/umad.h>
#include <infiniband/umad_types.h>

namespace madrigal::testing_support {
namespace {

constexpr uint8_t kClass = 0x30;
constexpr uint8_t kOui[] = {0x00, 0x14, 0x05};
constexpr size_t kHeadersSize = offsetof(umad_vendor_packet, data);
constexpr int kTimeoutMs = 30'000;

int Checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

void AddressToPeer(void* umad, uint16_t lid) {
  umad_set_addr(umad, lid, 1, 0, static_cast<int>(UMAD_QKEY));
  if (lid != 0) return;
  ib_mad_addr_t* address = umad_get_mad_addr(umad);
  address->grh_present = 1;
  address->hop_limit = 64;
  inet_pton(AF_INET6, "fe80::ff:fe00:1", address->gid);
}

}  // namespace

KernelPeer::KernelPeer(const char* device, uint16_t peer_lid)
    : peer_lid_(peer_lid), port_(Checked(umad_open_port(device, 1), "umad_open_port")) {
  // It needs Get even as a responder to Set, since that is the method of the ACKs for a GetResp.
  long methods[16 / sizeof(long)] = {1 << UMAD_METHOD_GET | 1 << UMAD_METHOD_SET |
                                     1 << UMAD_METHOD_SEND};
  Bytes oui(std::begin(kOui), std::end(kOui));
  agent_ = Checked(umad_register_oui(port_, kClass, 1, oui.data(), methods), "umad_register_oui");
}

KernelPeer::~KernelPeer() { umad_close_port(port_); }

void KernelPeer::Send(const Message& message, bool by_rmpp) const {
  Bytes umad(umad_size() + sizeof(umad_vendor_packet) + message.data.size());
  auto* mad = static_cast<umad_vendor_packet*>(umad_get_mad(umad.data()));
  mad->mad_hdr = {.base_version = 1,
                  .mgmt_class = kClass,
                  .class_version = 1,
                  .method = message.method,
                  .tid = htobe64(message.tid)};
  mad->rmpp_hdr.rmpp_rtime_flags = by_rmpp ? UMAD_RMPP_FLAG_ACTIVE : 0;
  std::ranges::copy(kOui, mad->oui);
  std::ranges::copy(message.data, umad.data() + umad_size() + kHeadersSize);
  AddressToPeer(umad.data(), peer_lid_);
  const int timeout_ms = message.method == UMAD_METHOD_SET ? kTimeoutMs : 0;
  const int size = static_cast<int>(kHeadersSize + message.data.size());
  Checked(umad_send(port_, agent_, umad.data(), size, timeout_ms, 3), "umad_send");
}

KernelPeer::Message KernelPeer::Receive() const {
  int size = 2 << 20;
  Bytes umad(umad_size() + static_cast<size_t>(size));
  Checked(umad_recv(port_, umad.data(), &size, kTimeoutMs), "umad_recv");
  errno = umad_status(umad.data());
  Checked(-errno, "the kernel gave up on a send");
  const auto* header = static_cast<const umad_hdr*>(umad_get_mad(umad.data()));
  const uint8_t* mad = umad.data() + umad_size();
  return {header->method, be64toh(header->tid), Bytes(mad + kHeadersSize, mad + size)};
}

}  // namespace madrigal::testing_support
