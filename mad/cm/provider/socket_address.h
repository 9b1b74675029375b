// Between a CmAddress and the socket addresses of librdmacm.
#pragma once

#include <endian.h>
#include <netinet/in.h>

#include <cstring>

#include "madrigal/mad/cm/provider/address.h"

namespace madrigal::internal {

// Linux's sockaddr_ib. <infiniband/ib.h> comes with librdmacm, which a build may lack.
struct GidSocketAddress {
  static constexpr sa_family_t kFamily = 27;

  sa_family_t family;
  uint16_t p_key;
  uint32_t flow_info;
  std::array<uint64_t, 2> gid;
  uint64_t service;
  uint64_t service_mask;
  uint64_t scope;
};

// 0 for a family that the RDMA CM does not know.
inline socklen_t SizeOf(const sockaddr& address) {
  if (address.sa_family == AF_INET) return sizeof(sockaddr_in);
  if (address.sa_family == AF_INET6) return sizeof(sockaddr_in6);
  return address.sa_family == GidSocketAddress::kFamily ? sizeof(GidSocketAddress) : 0;
}

template <typename Typed>
Typed SocketAddressAs(const sockaddr& address) {
  Typed typed;
  std::memcpy(&typed, &address, sizeof(typed));
  return typed;
}

inline Gid GidOfWords(const void* bytes) {
  std::array<uint64_t, 2> words{};
  std::memcpy(words.data(), bytes, sizeof(words));
  return {be64toh(words[0]), Guid{be64toh(words[1])}};
}

inline std::array<uint64_t, 2> WordsOf(const Gid& gid) {
  return {htobe64(gid.prefix), htobe64(Raw(gid.guid))};
}

// An AF_IB address that names a port space keeps it.
inline CmAddress CmAddressOf(const sockaddr& address, PortSpace space) {
  using Family = CmAddress::Family;
  if (address.sa_family == AF_INET) {
    const auto ip = SocketAddressAs<sockaddr_in>(address);
    return {Family::kIpv4, CmAddress::Ipv4Host(be32toh(ip.sin_addr.s_addr)),
            ServiceIdOf(space, be16toh(ip.sin_port))};
  }
  if (address.sa_family == AF_INET6) {
    const auto ip = SocketAddressAs<sockaddr_in6>(address);
    return {Family::kIpv6, GidOfWords(&ip.sin6_addr), ServiceIdOf(space, be16toh(ip.sin6_port)),
            ip.sin6_scope_id};
  }
  if (address.sa_family != GidSocketAddress::kFamily) return {.service = ServiceIdOf(space, 0)};
  const auto ib = SocketAddressAs<GidSocketAddress>(address);
  const uint64_t service = be64toh(ib.service & ib.service_mask);
  return {Family::kGid, GidOfWords(&ib.gid),
          service >> 16 != 0 ? service : ServiceIdOf(space, static_cast<uint16_t>(service))};
}

inline sockaddr_storage SocketAddressOf(const CmAddress& address, uint16_t p_key = kDefaultPKey) {
  sockaddr_storage storage{};
  const auto store = [&storage](const auto& typed) {
    std::memcpy(&storage, &typed, sizeof(typed));
  };
  const std::array<uint64_t, 2> host = WordsOf(address.host);
  if (address.family == CmAddress::Family::kIpv4) {
    store(sockaddr_in{AF_INET, htobe16(address.port()), {htobe32(*address.ipv4())}});
  } else if (address.family == CmAddress::Family::kIpv6) {
    sockaddr_in6 ip{AF_INET6, htobe16(address.port()), 0, {}, address.scope};
    std::memcpy(&ip.sin6_addr, host.data(), sizeof(host));
    store(ip);
  } else if (address.family == CmAddress::Family::kGid) {
    store(GidSocketAddress{GidSocketAddress::kFamily, htobe16(p_key), 0, host,
                           htobe64(address.service), ~uint64_t{0}, 0});
  }
  return storage;
}

inline sockaddr* AsSockaddr(sockaddr_storage& storage) {
  return reinterpret_cast<sockaddr*>(&storage);
}

}  // namespace madrigal::internal
