#include "madrigal/smi/subnet/sweep/counter_total.h"

namespace madrigal::internal {
namespace {

// No port counts this far in its life. Real adapters have shown 2^64 - 40, a count below zero.
constexpr uint64_t kImplausibleCount = uint64_t{1} << 63;

uint64_t SumUpToMax(uint64_t one, uint64_t other) {
  return one + std::min(other, UINT64_MAX - one);
}

uint64_t RiseBetween(std::optional<CounterValue> before, std::optional<CounterValue> after) {
  if (!before || !after) return 0;
  // A counter that has fallen was cleared.
  const uint64_t rise = after->value - (after->value >= before->value ? before->value : 0);
  return rise < kImplausibleCount ? rise : 0;
}

CounterValue HigherPlausibleOf(CounterPair pair) {
  if (pair.wide && pair.wide->value >= kImplausibleCount &&
      (pair.narrow || !pair.wide->is_saturated))
    pair.wide.reset();
  return pair.Higher().value_or(CounterValue());
}

}  // namespace

CounterTotal::CounterTotal(const CounterPair& first) : last_(first) {
  const uint64_t value = HigherPlausibleOf(first).value;
  first_ = value < kImplausibleCount ? value : 0;
}

uint64_t CounterTotal::Add(const CounterPair& reading) {
  const uint64_t before = rise();
  // The sum of an attribute that is newly there starts level with the other.
  if (!last_.narrow) narrow_rise_ = before;
  if (!last_.wide) wide_rise_ = before;
  narrow_rise_ = SumUpToMax(narrow_rise_, RiseBetween(last_.narrow, reading.narrow));
  wide_rise_ = SumUpToMax(wide_rise_, RiseBetween(last_.wide, reading.wide));
  last_ = reading;
  return rise() - before;
}

uint64_t CounterTotal::total() const { return SumUpToMax(first_, rise()); }

bool CounterTotal::is_saturated() const { return HigherPlausibleOf(last_).is_saturated; }

}  // namespace madrigal::internal
