// Remembers the local agent's answers, since asking the firmware is slow.
//
// An attribute is cached only if the provider reports its changes, and then for a short time,
// because a manager can change the M_Key without anybody being told. PortInfo never is: it holds
// live counters.
#pragma once

#include <map>

#include "madrigal/al/provider/provider.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {

class LocalCache {
 public:
  static constexpr Duration kLifetime = std::chrono::seconds(1);

  explicit LocalCache(ChangeReports reports) : reports_(reports) {}

  // For each request to the local agent. Returns the response, if the agent need not be asked.
  std::optional<Packet> OnLocalRequest(Instant now, ByteView request);
  // For each response that arrives, local or not.
  void OnResponse(ByteView response);
  // Also forgets the answers that are on their way, which may be from before the change.
  void Invalidate() { entries_.clear(); }

 private:
  using Key = std::pair<AttributeId, uint32_t /*modifier*/>;

  struct Entry {
    Instant asked;
    TidLow tid_low = 0;
    std::optional<std::array<uint8_t, kSmpDataSize>> data;  // Empty while the agent is being asked.
  };

  bool IsCacheable(AttributeId attribute) const;

  const ChangeReports reports_;
  uint64_t m_key_ = 0;  // That the entries were read with.
  std::map<Key, Entry> entries_;
};

}  // namespace madrigal::internal
