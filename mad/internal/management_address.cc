#include "madrigal/mad/internal/management_address.h"

#include <algorithm>

#include "madrigal/mad/wire/internal/p_keys.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {
namespace {

// Switches and the SA are full members of the default partition, wherever its key is in the table.
// Providers send kDefaultPKey as whichever kind of membership the port has.
uint16_t PKeyForOthers(const PortAttributes& local) {
  const auto is_default = [](uint16_t key) { return InSamePartition(key, kDefaultPKey); };
  const auto first = std::ranges::find_if(local.p_keys, IsValidPKey);
  return std::ranges::any_of(local.p_keys, is_default) || first == local.p_keys.end() ? kDefaultPKey
                                                                                      : *first;
}

// Two limited members cannot talk, so a limited member needs another key to reach itself.
uint16_t PKeyForSelf(const PortAttributes& local) {
  const auto full =
      std::ranges::find_if(local.p_keys, [](uint16_t key) { return PKeysMatch(key, key); });
  const bool has_default = std::ranges::find(local.p_keys, kDefaultPKey) != local.p_keys.end();
  return has_default || full == local.p_keys.end() ? PKeyForOthers(local) : *full;
}

}  // namespace

bool SendsAsLimitedMember(const PortAttributes& local, uint16_t p_key) {
  const auto has = [&](uint16_t key) { return std::ranges::count(local.p_keys, key) > 0; };
  return has(PartitionOf(p_key)) && !(IsFullMember(p_key) && has(p_key));
}

}  // namespace madrigal::internal

namespace madrigal {

using namespace internal;

Address SaAddressFrom(const PortAttributes& local, std::optional<uint16_t> p_key) {
  constexpr Guid kWellKnownSaGuid{0x0200'0000'0000'0002};
  return AgentAddressFrom(local, local.sm_lid, kWellKnownSaGuid, local.sm_sl, p_key);
}

Address AgentAddressFrom(const PortAttributes& local, Lid lid, Guid guid, uint8_t sl,
                         std::optional<uint16_t> p_key) {
  const bool is_self = InLidRange(lid, local.lid, local.lmc);
  if (!p_key) p_key = is_self ? PKeyForSelf(local) : PKeyForOthers(local);
  Address address{.lid = lid, .p_key = *p_key, .sl = sl};
  if (local.needs_global_route)
    address.global = GlobalRoute{.gid = {local.subnet_prefix, guid}, .hop_limit = 0};
  return address;
}

}  // namespace madrigal
