#include "madrigal/ca/sim/cm/port_table.h"

#include <cerrno>

namespace madrigal::internal {
namespace {

// Linux's default ip_local_port_range.
constexpr uint16_t kFirstFreePort = 32768;
constexpr uint16_t kFreePortCount = 28232;

bool KeepsToItsFamily(const PortBinding& binding) {
  return binding.address.family == CmAddress::Family::kIpv4 || binding.is_ipv6_only;
}

bool TakesRequest(const PortBinding& listener, const CmAddress& target) {
  const CmAddress& own = listener.address;
  if (!own.is_ip()) return true;
  if (!target.is_ip() || (own.family != target.family && KeepsToItsFamily(listener))) return false;
  return own.is_wildcard() || (own.ipv4() && own.ipv4() == target.ipv4());
}

}  // namespace

auto PortTable::BindingsOf(uint64_t service) const {
  std::vector<const PortBinding*> found;
  for (auto [entry, end] = bindings_.equal_range(service); entry != end; ++entry)
    found.push_back(entry->second);
  return found;
}

int PortTable::Add(PortBinding& binding) {
  CmAddress& address = binding.address;
  for (int tries = 0; address.port() == 0 && tries < kFreePortCount; ++tries) {
    const uint64_t service = address.service + kFirstFreePort + ports_chosen_;
    ports_chosen_ = static_cast<uint16_t>((ports_chosen_ + 1) % kFreePortCount);
    if (!bindings_.contains(service)) address.service = service;
  }
  if (address.port() == 0) return EADDRNOTAVAIL;
  if (const int conflict = FindConflict(binding, !binding.reuses_address)) return conflict;
  bindings_.emplace(address.service, &binding);
  return 0;
}

int PortTable::CheckListening(const PortBinding& binding) const {
  return FindConflict(binding, /*is_exclusive=*/true);
}

int PortTable::FindConflict(const PortBinding& binding, bool is_exclusive) const {
  const CmAddress& own = binding.address;
  for (const PortBinding* other : BindingsOf(own.service)) {
    const CmAddress& theirs = other->address;
    if (other == &binding || (!is_exclusive && other->reuses_address && !other->listens)) continue;
    if (own.family != theirs.family && KeepsToItsFamily(binding) && KeepsToItsFamily(*other))
      continue;
    if (own.is_wildcard() || theirs.is_wildcard()) return EADDRNOTAVAIL;
    if (own.family == theirs.family && own.host == theirs.host) return EADDRINUSE;
  }
  return 0;
}

void PortTable::Remove(const PortBinding& binding) {
  for (auto [entry, end] = bindings_.equal_range(binding.address.service); entry != end; ++entry) {
    if (entry->second != &binding) continue;
    bindings_.erase(entry);
    return;
  }
}

bool PortTable::HasListener(uint64_t service, bool is_datagram) const {
  return std::ranges::any_of(BindingsOf(service), [&](const PortBinding* each) {
    return each->listens && each->is_datagram == is_datagram;
  });
}

// A listener on an IP address comes before one on the same port's GID.
CmEnd* PortTable::FindListener(const CmAddress& target, PortNumber port, bool is_datagram) const {
  CmEnd* found = nullptr;
  for (const PortBinding* each : BindingsOf(target.service)) {
    if (each->listens && each->is_datagram == is_datagram &&
        (each->port == 0 || each->port == port) && TakesRequest(*each, target) &&
        (found == nullptr || each->address.is_ip())) {
      found = each->owner;
    }
  }
  return found;
}

}  // namespace madrigal::internal
