#include "madrigal/smi/subnet/sweep/counter_total.h"

namespace madrigal::internal {
namespace {

// No port counts this far in its life. Real adapters have shown 2^64 - 40, a count below zero.
constexpr uint64_t kImplausibleCount = uint64_t{1} << 63;

uint64_t SumUpToMax(uint64_t one, uint64_t other) {
  return one + std::min(other, UINT64_MAX - one);
}

uint64_t RiseBetween(uint64_t before, std::optional<CounterValue> after) {
  if (!after) return 0;
  // A counter that has fallen was cleared.
  const uint64_t rise = after->value - (after->value >= before ? before : 0);
  return rise < kImplausibleCount ? rise : 0;
}

CounterValue HigherPlausibleOf(CounterPair pair) {
  if (pair.wide && pair.wide->value >= kImplausibleCount &&
      (pair.narrow || !pair.wide->is_saturated))
    pair.wide.reset();
  return pair.Higher().value_or(CounterValue());
}

}  // namespace

CounterTotal::CounterTotal(const CounterPair& first) {
  Keep(first);
  const uint64_t value = HigherPlausibleOf(first).value;
  first_ = value < kImplausibleCount ? value : 0;
}

uint64_t CounterTotal::Add(const CounterPair& reading) {
  const uint64_t before = rise();
  // The sum of an attribute that is newly there starts level with the other.
  narrow_rise_ =
      has_narrow_ ? SumUpToMax(narrow_rise_, RiseBetween(last_narrow_, reading.narrow)) : before;
  wide_rise_ = has_wide_ ? SumUpToMax(wide_rise_, RiseBetween(last_wide_, reading.wide)) : before;
  Keep(reading);
  return rise() - before;
}

uint64_t CounterTotal::total() const { return SumUpToMax(first_, rise()); }

void CounterTotal::Keep(const CounterPair& reading) {
  has_wide_ = reading.wide.has_value();
  has_narrow_ = reading.narrow.has_value();
  last_wide_ = reading.wide.value_or(CounterValue()).value;
  last_narrow_ = static_cast<uint32_t>(reading.narrow.value_or(CounterValue()).value);
  is_saturated_ = HigherPlausibleOf(reading).is_saturated;
}

}  // namespace madrigal::internal
