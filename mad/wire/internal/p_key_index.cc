#include "madrigal/mad/wire/internal/p_key_index.h"

#include "madrigal/al/base/status.h"
#include "madrigal/mad/wire/internal/p_keys.h"

namespace madrigal::internal {

absl::StatusOr<uint16_t> IndexOfPKey(const PKeySource& source, uint16_t p_key) {
  for (const bool reread : {false, true}) {
    const std::span<const uint16_t> table = source(reread);
    for (const uint16_t wanted : {p_key, WithOtherMembership(p_key)}) {
      const auto found = std::ranges::find(table, wanted);
      if (found != table.end() && IsValidPKey(p_key))
        return static_cast<uint16_t>(found - table.begin());
    }
  }
  return Error(Code::kInvalidArgument, "P_Key {:#06x} is not in the local port's table", p_key);
}

uint16_t PKeyAt(const PKeySource& source, uint16_t index) {
  const std::span<const uint16_t> table = source(false);
  return index < table.size() && IsValidPKey(table[index]) ? table[index] : kDefaultPKey;
}

}  // namespace madrigal::internal
