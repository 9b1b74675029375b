// The records that answer one SA query.
#pragma once

#include <deque>
#include <vector>

#include "madrigal/mad/sa/internal/request.h"

namespace madrigal::internal {

// Whether the components that `mask` names are equal in two records.
bool ComponentsEqual(std::span<const FieldInfo> components, uint64_t mask, ByteView one,
                     ByteView other);

template <typename Record>
bool Satisfies(const Record& record, const SaQuery<Record>& query) {
  return ComponentsEqual(Record::kComponents, query.mask, record.bytes, query.record.bytes);
}

// The table as it goes on the wire. It grows in pieces, so that no step copies all of it.
class Matches {
 public:
  // `shared_room` is what all the tables that are being built may still take.
  Matches(size_t bytes_max, ptrdiff_t& shared_room)
      : bytes_max_(bytes_max), shared_room_(shared_room) {}
  Matches(const Matches&) = delete;
  Matches& operator=(const Matches&) = delete;
  ~Matches() { shared_room_ += static_cast<ptrdiff_t>(size_); }

  template <typename Record>
  void Add(const Record& record) {
    AddBytes(record.bytes);
  }

  template <typename Record>
  void AddIfSatisfies(const Record& record, const SaQuery<Record>& query) {
    cost_ += kRecordCost;
    if (Satisfies(record, query)) Add(record);
  }

  void Overflow() { overflowed_ = true; }

  const std::deque<std::vector<uint8_t>>& pieces() const { return pieces_; }
  size_t size() const { return size_; }
  size_t stride() const { return stride_; }  // 0 while there is no record.
  bool overflowed() const { return overflowed_; }
  bool was_crowded_out() const { return was_crowded_out_; }
  // For Steps: what the records since the last call have cost.
  size_t TakeCost() { return std::exchange(cost_, 0) + 1; }

 private:
  static constexpr size_t kRecordCost = 16;

  void AddBytes(ByteView record);

  const size_t bytes_max_;
  ptrdiff_t& shared_room_;
  std::deque<std::vector<uint8_t>> pieces_;  // Of whole records.
  size_t size_ = 0;
  size_t stride_ = 0;
  size_t cost_ = 0;
  bool overflowed_ = false;
  bool was_crowded_out_ = false;
};

// The code of the fastest rate that is no more than `gbps`.
uint8_t RateCodeFor(double gbps);

struct LinkLimits {
  Mtu mtu;
  uint8_t rate;
  uint8_t packet_lifetime;
};

// One of the values that come with a selector. With `can_lower` the answer may be
// less than `best`, as for a path or a new group; otherwise `best` must do as it is.
std::optional<uint8_t> Select(Selector selector, uint8_t wanted, uint8_t best, bool is_rate,
                              bool can_lower);

// Writes the limits into a PathRecord or an McMemberRecord as the query selects them, and takes
// those components off the query. Returns false if they cannot be met.
template <typename Record>
bool ApplyLimits(SaQuery<Record>& query, LinkLimits best, bool can_lower, Record& record) {
  const auto apply = [&]<typename T>(const auto& selector, const Field<Record, T>& field, T value,
                                     bool is_rate) {
    const Selector how = !query.Names(field)     ? Selector::kBest
                         : query.Names(selector) ? query.record.Get(selector)
                                                 : Selector::kExactly;
    const std::optional<uint8_t> chosen = Select(how, static_cast<uint8_t>(query.record.Get(field)),
                                                 static_cast<uint8_t>(value), is_rate, can_lower);
    query.mask &= ~(ComponentMaskOf<Record>(selector) | ComponentMaskOf<Record>(field));
    record.Set(selector, Selector::kExactly).Set(field, T{chosen.value_or(0)});
    return chosen.has_value();
  };
  return apply(Record::kMtuSelector, Record::kMtu, best.mtu, false) &&
         apply(Record::kRateSelector, Record::kRate, best.rate, true) &&
         apply(Record::kPacketLifetimeSelector, Record::kPacketLifetime, best.packet_lifetime,
               false);
}

}  // namespace madrigal::internal
