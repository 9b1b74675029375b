// Binding an ID, its options, and resolving its peer's address and the route there.

#include "madrigal/tools/dropin/rdmacm/id.h"

using namespace madrigal;
using namespace madrigal::rdmacm;

namespace {

int BindOrListen(Id& id, const internal::CmAddress& address, bool listens) {
  if (id.session.is_inherited()) return EIO;
  Session::Lock lock(id.session);
  if (id.phase != Id::Phase::kIdle && !(listens && id.phase <= Id::Phase::kListening))
    return EINVAL;
  internal::CmBind bind = id.options;
  bind.address = address;
  bind.listens = listens;
  internal::CmEvent bound;
  const int refusal = id.session.Call(lock, remote::BindCmId{Session::kCm, id.number, bind}, bound);
  if (refusal != 0 || bound.status != 0) return refusal != 0 ? refusal : -bound.status;
  id.phase = listens ? Id::Phase::kListening : Id::Phase::kBound;
  id.options.address = bound.source;
  id.NoteAddresses(bound);
  return 0;
}

template <typename Value, typename Option>
int SetOption(Option& option, const void* value, size_t size) {
  if (size != sizeof(Value)) return EINVAL;
  option = static_cast<Option>(*static_cast<const Value*>(value));
  return 0;
}

int SetPath(Id& id, const void* value, size_t size) {
  constexpr uint32_t kNeeded =
      IBV_PATH_FLAG_GMP | IBV_PATH_FLAG_PRIMARY | IBV_PATH_FLAG_BIDIRECTIONAL;
  if (size % sizeof(ibv_path_data) != 0) return EINVAL;
  for (const ibv_path_data& each :
       std::span(static_cast<const ibv_path_data*>(value), size / sizeof(ibv_path_data))) {
    if (each.flags != kNeeded) continue;
    const PathRecord path =
        PathRecord::FromBytes({reinterpret_cast<const uint8_t*>(&each.path), sizeof(each.path)});
    return id.Step({Id::Phase::kAddressKnown}, Id::Phase::kResolvingRoute,
                   internal::cm_step::ResolveRoute{path});
  }
  return EINVAL;
}

uint16_t PKeyIn(const sockaddr& address) {
  using internal::GidSocketAddress;
  const uint16_t p_key = address.sa_family == GidSocketAddress::kFamily
                             ? be16toh(internal::SocketAddressAs<GidSocketAddress>(address).p_key)
                             : 0;
  return p_key != 0 ? p_key : kDefaultPKey;
}

}  // namespace

int rdma_bind_addr(rdma_cm_id* id, sockaddr* addr) {
  if (addr == nullptr || internal::SizeOf(*addr) == 0) return Fail(EINVAL);
  return Fail(BindOrListen(Id::Of(id), CmAddressOf(*addr, Id::Of(id).space()), /*listens=*/false));
}

// The daemon bounds a program's requests by its own limit.
int rdma_listen(rdma_cm_id* id, int /*backlog*/) {
  const internal::CmAddress any{.family = internal::CmAddress::Family::kIpv4,
                                .service = ServiceIdOf(Id::Of(id).space(), 0)};
  return Fail(BindOrListen(Id::Of(id), any, /*listens=*/true));
}

// The look-up takes no time, and a path query has the library's usual tries.
int rdma_resolve_addr(rdma_cm_id* id, sockaddr* src_addr, sockaddr* dst_addr, int /*timeout_ms*/) {
  Id& own = Id::Of(id);
  if (dst_addr == nullptr || internal::SizeOf(*dst_addr) == 0) return Fail(EINVAL);
  const bool is_unbound = own.options.address.family == internal::CmAddress::Family::kNone;
  if (is_unbound && src_addr != nullptr && src_addr->sa_family != AF_UNSPEC &&
      rdma_bind_addr(id, src_addr) != 0) {
    return -1;
  }
  const internal::cm_step::ResolveAddress step{
      .destination = CmAddressOf(*dst_addr, own.space()),
      .port = own.session.is_inherited() ? PortNumber{0} : own.session.ChoosePort(),
      .p_key = PKeyIn(*dst_addr),
      .is_datagram = own.is_datagram()};
  const sa_family_t family = id->route.addr.src_addr.sa_family;
  if (family != AF_UNSPEC && family != dst_addr->sa_family) return Fail(EINVAL);
  id->route.addr.dst_storage = SocketAddressOf(step.destination, step.p_key);
  return own.Finish(
      own.Step({Id::Phase::kIdle, Id::Phase::kBound}, Id::Phase::kResolvingAddress, step));
}

int rdma_resolve_route(rdma_cm_id* id, int /*timeout_ms*/) {
  Id& own = Id::Of(id);
  return own.Finish(own.Step({Id::Phase::kAddressKnown}, Id::Phase::kResolvingRoute,
                             internal::cm_step::ResolveRoute{.qos_class = own.type_of_service}));
}

int rdma_set_option(rdma_cm_id* id, int level, int optname, void* optval, size_t optlen) {
  Id& own = Id::Of(id);
  if (optval == nullptr) return Fail(EINVAL);
  if (level == RDMA_OPTION_IB && optname == RDMA_OPTION_IB_PATH)
    return Fail(SetPath(own, optval, optlen));
  if (level != RDMA_OPTION_ID) return Fail(ENOSYS);
  switch (optname) {
    case RDMA_OPTION_ID_TOS:
      return Fail(SetOption<uint8_t>(own.type_of_service, optval, optlen));
    case RDMA_OPTION_ID_REUSEADDR:
      return Fail(SetOption<int>(own.options.reuses_address, optval, optlen));
    case RDMA_OPTION_ID_AFONLY:
      return Fail(SetOption<int>(own.options.is_ipv6_only, optval, optlen));
    case RDMA_OPTION_ID_ACK_TIMEOUT:
      return Fail(own.is_datagram() ? EINVAL : SetOption<uint8_t>(own.ack_timeout, optval, optlen));
    default:
      return Fail(ENOSYS);
  }
}

__be16 rdma_get_src_port(rdma_cm_id* id) {
  return htobe16(CmAddressOf(id->route.addr.src_addr, Id::Of(id).space()).port());
}

__be16 rdma_get_dst_port(rdma_cm_id* id) {
  return htobe16(CmAddressOf(id->route.addr.dst_addr, Id::Of(id).space()).port());
}
