// One port's counters, as plain data.
#pragma once

#include "madrigal/mad/perf/counters.h"

namespace madrigal::internal {

// The field of PortCounters that counts the same, or null.
const FieldInfo* NarrowFieldOf(const CounterField& counter);

class PortCounterSet {
 public:
  void Add(const CounterField& counter, uint64_t amount) { totals_[IndexOf(counter)] += amount; }
  // A cause counts in its detail and in the counter of which it is a part.
  void Add(const PortRcvErrorDetails::F<uint16_t>& cause, uint64_t amount);
  void Add(const PortXmitDiscardDetails::F<uint16_t>& cause, uint64_t amount);
  // Since power-on, whatever was cleared or set.
  uint64_t Total(const CounterField& counter) const { return totals_[IndexOf(counter)]; }
  // These decide what is read from now on.
  void Set(const CounterField& counter, uint64_t value);
  void Set(const PortCounters& values);
  void Set(const PortCountersExtended& values);
  // Packets that crossed the port, with `words` in all.
  void CountPackets(bool transmitted, uint64_t count, uint64_t words, bool multicast);

  // Each attribute is cleared on its own, as on real ports. These add to `sum`, stopping at the
  // most that each field holds.
  void AddTo(PortCounters& sum) const;
  void AddTo(PortCountersExtended& sum) const;
  void Clear(const PortCounters& selection);
  void Clear(const PortCountersExtended& selection);

  PortRcvErrorDetails receive_details;
  PortXmitDiscardDetails discard_details;
  // The totals at which the counters by opcode and by VL were last cleared.
  std::array<uint64_t, 5> breakdown_bases{};

 private:
  static constexpr size_t kCount = PortCountersExtended::kSize / 8 - 1;
  static constexpr size_t IndexOf(const FieldInfo& counter) { return counter.bit / 64U - 1; }

  using Values = std::array<uint64_t, kCount>;

  Values totals_{};
  // The totals when each attribute's counters were last cleared.
  Values narrow_base_{};
  Values wide_base_{};
};

// Stops at the most that the field holds.
void AddSaturating(ByteSpan sum, const FieldInfo& field, uint64_t amount);

}  // namespace madrigal::internal
