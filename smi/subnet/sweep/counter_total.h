// Adds up the rises of one counter over a run of readings. No I/O.
#pragma once

#include "madrigal/smi/subnet/sweep/counter_reader.h"

namespace madrigal::internal {

// An agent may count in either attribute or in both, so each attribute's rises are summed apart
// and the higher sum counts. Another tool's clearing loses nothing that was already seen.
class CounterTotal {
 public:
  explicit CounterTotal(const CounterPair& first);

  // Returns the rise.
  uint64_t Add(const CounterPair& reading);

  uint64_t rise() const { return std::max(narrow_rise_, wide_rise_); }
  // The first reading and every rise since.
  uint64_t total() const;
  // Whether the counter is full, and so misses events.
  bool is_saturated() const { return is_saturated_; }

 private:
  void Keep(const CounterPair& reading);

  // Not a CounterPair, which is twice the size: a large subnet has millions of these.
  uint64_t last_wide_ = 0;
  uint32_t last_narrow_ = 0;
  bool has_wide_ = false;
  bool has_narrow_ = false;
  bool is_saturated_ = false;
  uint64_t first_ = 0;
  uint64_t narrow_rise_ = 0;
  uint64_t wide_rise_ = 0;
};

}  // namespace madrigal::internal
