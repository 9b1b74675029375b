// rdma_getaddrinfo(), and its form that gives an event.

#include <netdb.h>

#include "madrigal/tools/dropin/rdmacm/id.h"

using namespace madrigal;
using namespace madrigal::rdmacm;

namespace {

// rdma-core 58 has added these, and they are in no older header.
constexpr int kAsksTheSa = 0x10;
constexpr int kAddressInfoResolved = 16;
constexpr int kAddressInfoError = 17;
constexpr int kUserEvent = 18;

struct AddressInfo : rdma_addrinfo {
  void Set(bool is_source, const sockaddr& address) {
    sockaddr_storage& storage = is_source ? source : destination;
    const socklen_t size = internal::SizeOf(address);
    std::memcpy(&storage, &address, size);
    (is_source ? ai_src_len : ai_dst_len) = size;
    (is_source ? ai_src_addr : ai_dst_addr) = internal::AsSockaddr(storage);
  }

  sockaddr_storage source{};
  sockaddr_storage destination{};
};

// With RAI_FAMILY and AF_IB, a numeric IPv6 address is a GID.
int LookUp(const char* node, const char* service, AddressInfo& info) {
  constexpr int kGidFlags = RAI_FAMILY | RAI_NUMERICHOST;
  const bool is_gid_family = info.ai_family == internal::GidSocketAddress::kFamily;
  const bool is_passive = (info.ai_flags & RAI_PASSIVE) != 0;
  const addrinfo hints{.ai_flags = (is_passive ? AI_PASSIVE : 0) |
                                   ((info.ai_flags & RAI_NUMERICHOST) != 0 ? AI_NUMERICHOST : 0),
                       .ai_family = is_gid_family ? AF_UNSPEC : info.ai_family,
                       .ai_socktype = info.ai_qp_type == IBV_QPT_UD ? SOCK_DGRAM : SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(node, service, &hints, &found)) return error;
  internal::CmAddress address =
      CmAddressOf(*found->ai_addr, static_cast<internal::PortSpace>(info.ai_port_space));
  freeaddrinfo(found);
  if (is_gid_family && (info.ai_flags & kGidFlags) == kGidFlags)
    address.family = internal::CmAddress::Family::kGid;
  sockaddr_storage storage = SocketAddressOf(address);
  info.ai_family = storage.ss_family;
  info.Set(is_passive, *internal::AsSockaddr(storage));
  return 0;
}

int Announce(Id& id, int type, int status, uint64_t argument = 0) {
  if (id.session.is_inherited() || id.channel == nullptr) return EIO;
  auto event = std::make_unique<Event>();
  std::memcpy(&event->param, &argument, sizeof(argument));
  const Session::Lock lock(id.session);
  rdma_cm_event& raw = *event;
  id.Push({}, status, std::move(event));
  std::memcpy(&raw.event, &type, sizeof(type));
  return 0;
}

}  // namespace

int rdma_getaddrinfo(const char* node, const char* service, const rdma_addrinfo* hints,
                     rdma_addrinfo** res) {
  if (node == nullptr && service == nullptr && hints == nullptr) return Fail(EINVAL);
  const rdma_addrinfo given = hints != nullptr ? *hints : rdma_addrinfo();
  if ((given.ai_flags & kAsksTheSa) != 0) return Fail(EOPNOTSUPP);
  if (Session::Current() == nullptr) return -1;
  const bool is_datagram = given.ai_qp_type == IBV_QPT_UD || given.ai_port_space == RDMA_PS_UDP ||
                           given.ai_port_space == RDMA_PS_IPOIB;
  auto info = std::make_unique<AddressInfo>();
  info->ai_flags = given.ai_flags;
  info->ai_family = given.ai_family;
  info->ai_qp_type = given.ai_qp_type != 0 ? given.ai_qp_type
                     : is_datagram         ? IBV_QPT_UD
                                           : IBV_QPT_RC;
  info->ai_port_space = given.ai_port_space != 0 ? given.ai_port_space
                        : is_datagram            ? RDMA_PS_UDP
                                                 : RDMA_PS_TCP;
  if (node != nullptr || service != nullptr) {
    if (const int error = LookUp(node, service, *info)) return error;
  } else if (given.ai_dst_len > 0) {
    info->Set(/*is_source=*/false, *given.ai_dst_addr);
  }
  if (info->ai_src_len == 0 && given.ai_src_len > 0)
    info->Set(/*is_source=*/true, *given.ai_src_addr);
  *res = info.release();
  return 0;
}

void rdma_freeaddrinfo(rdma_addrinfo* res) { delete static_cast<AddressInfo*>(res); }

extern "C" int rdma_resolve_addrinfo(rdma_cm_id* id, const char* node, const char* service,
                                     const rdma_addrinfo* hints) {
  Id& own = Id::Of(id);
  if (hints != nullptr && (hints->ai_flags & kAsksTheSa) != 0) return Fail(EOPNOTSUPP);
  rdma_addrinfo* found = nullptr;
  const int error = rdma_getaddrinfo(node, service, hints, &found);
  own.address_info.reset(found, rdma_freeaddrinfo);
  return own.Finish(Announce(own, error == 0 ? kAddressInfoResolved : kAddressInfoError, error));
}

extern "C" int rdma_query_addrinfo(rdma_cm_id* id, rdma_addrinfo** info) {
  const rdma_addrinfo* const known = Id::Of(id).address_info.get();
  return known != nullptr ? rdma_getaddrinfo(nullptr, nullptr, known, info) : Fail(ENOENT);
}

extern "C" int rdma_write_cm_event(rdma_cm_id* id, rdma_cm_event_type event, int status,
                                   uint64_t arg) {
  if (std::bit_cast<int>(event) != kUserEvent) return Fail(EINVAL);
  return Fail(Announce(Id::Of(id), kUserEvent, status, arg));
}
