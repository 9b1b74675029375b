#include "madrigal/smi/internal/local_cache.h"

#include "madrigal/mad/wire/smp.h"

namespace madrigal::internal {
namespace {

constexpr size_t kEntriesMax = 256;

auto KeyOf(ByteView smp) {
  return std::pair(Read(smp, Header::kAttribute), Read(smp, Header::kModifier));
}

}  // namespace

std::optional<Packet> LocalCache::OnLocalRequest(Instant now, ByteView request) {
  // Another key may be a violation, which the agent must count, and after which the agent must see
  // the right key again to stop its lease timer.
  const uint64_t m_key = Read(request, SmpHeader::kMKey);
  const bool key_changed = std::exchange(m_key_, m_key) != m_key;
  if (key_changed || MethodOf(request) == Method::kSet || entries_.size() > kEntriesMax)
    Invalidate();
  if (MethodOf(request) != Method::kGet || Read(request, Header::kClassVersion) != 1 ||
      Read(request, Header::kBaseVersion) != kBaseVersion || !IsCacheable(KeyOf(request).first)) {
    return std::nullopt;
  }
  Entry& entry = entries_[KeyOf(request)];
  if (!entry.data || now - entry.asked >= kLifetime) {
    entry = {.asked = now, .tid_low = TidLowOf(request)};
    return std::nullopt;
  }
  Packet response = Packet::FromBytes(request);
  MakeResponse(response.bytes, MadStatus::kOk);
  std::ranges::copy(*entry.data, SmpData(ByteSpan(response.bytes)).begin());
  return response;
}

void LocalCache::OnResponse(ByteView response) {
  const auto entry = entries_.find(KeyOf(response));
  if (entry == entries_.end() || entry->second.tid_low != TidLowOf(response) ||
      MadStatusOf(response) != MadStatus::kOk) {
    return;
  }
  std::ranges::copy(SmpData(response), entry->second.data.emplace().begin());
}

bool LocalCache::IsCacheable(AttributeId attribute) const {
  if (attribute == NodeInfo::kId) return true;  // It does not change.
  if (attribute == PKeyTable::kId || attribute == GuidInfo::kId)
    return reports_ != ChangeReports::kNone;
  return reports_ == ChangeReports::kAll &&
         (attribute == NodeDescription::kId || attribute == SlToVlTable::kId ||
          attribute == VlArbitrationTable::kId);
}

}  // namespace madrigal::internal
