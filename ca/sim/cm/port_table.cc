#include "madrigal/ca/sim/cm/port_table.h"

#include <cerrno>

namespace madrigal::internal {
namespace {

// Linux's default ip_local_port_range.
constexpr uint16_t kFirstFreePort = 32768;
constexpr uint16_t kFreePortCount = 28232;
constexpr size_t kSharersMax = 1024;  // Of one port.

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
  using enum PortSpace;
  CmAddress& address = binding.address;
  if (std::ranges::count(std::array{kIpoib, kTcp, kUdp, kIb}, address.space()) == 0 ||
      address.service >> 32 != 0) {
    return EPROTONOSUPPORT;
  }
  if (address.port() == 0) address.service += ChoosePort(address.space());
  if (address.port() == 0) return EADDRNOTAVAIL;
  if (bindings_.count(address.service) == kSharersMax) return EADDRINUSE;
  if (const int conflict = FindConflict(binding, !binding.reuses_address)) return conflict;
  bindings_.emplace(address.service, &binding);
  NoteUse(address, true);
  return 0;
}

uint16_t PortTable::ChoosePort(PortSpace space) {
  const std::vector<bool>& in_use = in_use_.try_emplace(space, kFreePortCount).first->second;
  auto found =
      std::find(in_use.begin() + static_cast<ptrdiff_t>(next_choice_), in_use.end(), false);
  if (found == in_use.end()) found = std::find(in_use.begin(), in_use.end(), false);
  if (found == in_use.end()) return 0;
  next_choice_ = static_cast<size_t>(found - in_use.begin()) + 1;
  return static_cast<uint16_t>(kFirstFreePort + next_choice_ - 1);
}

void PortTable::NoteUse(const CmAddress& address, bool is_used) {
  if (const size_t place = address.port() - size_t{kFirstFreePort}; place < kFreePortCount)
    in_use_.try_emplace(address.space(), kFreePortCount).first->second[place] = is_used;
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
    return NoteUse(binding.address, bindings_.contains(binding.address.service));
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
