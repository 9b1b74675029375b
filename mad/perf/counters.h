// One port's counters, as plain data.
#pragma once

#include "madrigal/mad/wire/perf.h"

namespace madrigal::internal {

// The 64-bit attribute has every counter, so its fields name them.
using Counter = PortCountersExtended::F<uint64_t>;

class PortCounterSet {
 public:
  void Add(const Counter& counter, uint64_t amount) { totals_[IndexOf(counter)] += amount; }
  // One packet that crossed the port.
  void CountPacket(bool transmitted, uint64_t words, bool multicast);

  // Each attribute is cleared on its own, as on real ports. These add to `sum`, stopping at the
  // most that each field holds.
  void AddTo(PortCounters& sum) const;
  void AddTo(PortCountersExtended& sum) const;
  void Clear(const PortCounters& selection);
  void Clear(const PortCountersExtended& selection);

 private:
  static constexpr size_t kCount = PortCountersExtended::kSize / 8 - 1;
  static constexpr size_t IndexOf(const FieldInfo& counter) { return counter.bit / 64U - 1; }

  using Values = std::array<uint64_t, kCount>;

  Values totals_{};
  // The totals when each attribute's counters were last cleared.
  Values narrow_base_{};
  Values wide_base_{};
};

// Adds one reading's counters to another's, stopping at the most that each field holds.
void AddCounters(std::span<const FieldInfo> fields, ByteView reading, ByteSpan sum);

}  // namespace madrigal::internal
