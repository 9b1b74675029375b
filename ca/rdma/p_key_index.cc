#include "madrigal/ca/rdma/p_key_index.h"

#include "madrigal/al/base/status.h"

namespace madrigal::internal {
namespace {

constexpr uint16_t kPartitionBits = 0x7FFF;

}  // namespace

absl::StatusOr<uint16_t> IndexOfPKey(const PKeySource& source, uint16_t p_key) {
  for (const bool reread : {false, true}) {
    const std::span<const uint16_t> table = source(reread);
    for (const int wanted : {int{p_key}, p_key ^ ~kPartitionBits}) {
      const auto found = std::ranges::find(table, static_cast<uint16_t>(wanted));
      if (found != table.end() && (p_key & kPartitionBits) != 0)
        return static_cast<uint16_t>(found - table.begin());
    }
  }
  return Error(Code::kInvalidArgument, "P_Key {:#06x} is not in the local port's table", p_key);
}

uint16_t PKeyAt(const PKeySource& source, uint16_t index) {
  const std::span<const uint16_t> table = source(false);
  return index < table.size() && (table[index] & kPartitionBits) != 0 ? table[index] : kDefaultPKey;
}

}  // namespace madrigal::internal
