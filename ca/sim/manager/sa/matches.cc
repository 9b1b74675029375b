#include "madrigal/ca/sim/manager/sa/matches.h"

namespace madrigal::internal {
namespace {

// In Gb/s, by code. The codes are in the order in which the rates were invented.
constexpr std::array<double, 25> kRates{0,   0,   2.5, 10,  30,  5,   20,  40,  60,
                                        80,  120, 14,  56,  112, 168, 25,  100, 200,
                                        300, 28,  50,  400, 600, 800, 1200};

double RankOf(uint8_t code, bool is_rate) {
  return !is_rate ? code : code < kRates.size() ? kRates[code] : 0;
}

}  // namespace

void Matches::AddBytes(ByteView record) {
  constexpr size_t kPieceBytes = size_t{256} << 10;
  stride_ = (record.size() + 7) / 8 * 8;
  cost_ += kRecordCost;
  // An answer of one packet always has room.
  was_crowded_out_ = was_crowded_out_ || (size_ > kMadSize && shared_room_ <= 0);
  overflowed_ = overflowed_ || was_crowded_out_ || size_ + stride_ > bytes_max_;
  if (overflowed_) return;
  if (pieces_.empty() || pieces_.back().size() >= kPieceBytes) pieces_.emplace_back();
  std::vector<uint8_t>& piece = pieces_.back();
  piece.insert(piece.end(), record.begin(), record.end());
  piece.resize(piece.size() + stride_ - record.size());
  size_ += stride_;
  shared_room_ -= static_cast<ptrdiff_t>(stride_);
}

bool ComponentsEqual(std::span<const FieldInfo> components, uint64_t mask, ByteView one,
                     ByteView other) {
  for (size_t index = 0; index < components.size() && mask >> index != 0; ++index) {
    const FieldInfo& field = components[index];
    if ((mask >> index & 1) == 0 || field.format == FieldFormat::kReserved) continue;
    const bool equal =
        field.width > 64
            ? std::ranges::equal(FieldBytes(one, field), FieldBytes(other, field))
            : ReadBits(one, field.bit, field.width) == ReadBits(other, field.bit, field.width);
    if (!equal) return false;
  }
  return true;
}

uint8_t RateCodeFor(double gbps) {
  uint8_t best = 2;
  for (size_t code = 2; code < kRates.size(); ++code) {
    if (kRates[code] <= gbps && kRates[code] > kRates[best]) best = static_cast<uint8_t>(code);
  }
  return best;
}

std::optional<uint8_t> Select(Selector selector, uint8_t wanted, uint8_t best, bool is_rate,
                              bool can_lower) {
  const double wanted_rank = RankOf(wanted, is_rate);
  const double best_rank = RankOf(best, is_rate);
  const uint8_t below = is_rate ? RateCodeFor(wanted_rank - 0.1) : static_cast<uint8_t>(wanted - 1);
  switch (selector) {
    case Selector::kGreaterThan:
      if (best_rank > wanted_rank) return best;
      break;
    case Selector::kLessThan:
      if (best_rank < wanted_rank) return best;
      if (can_lower && wanted > 1 && RankOf(below, is_rate) < wanted_rank) return below;
      break;
    case Selector::kExactly:
      if (wanted == best || (can_lower && wanted_rank > 0 && wanted_rank < best_rank))
        return wanted;
      break;
    case Selector::kBest:
      return best;
  }
  return std::nullopt;
}

}  // namespace madrigal::internal
