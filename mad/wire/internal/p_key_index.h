// Addresses carry a P_Key, but the kernel takes and gives its index in the port's table.
#pragma once

#include <functional>

#include <absl/status/statusor.h>

#include "madrigal/al/types.h"

namespace madrigal::internal {

// Without libibverbs no event tells that a table has changed, so none is used for longer than this.
inline constexpr Duration kPKeyTableLifetime = std::chrono::seconds(5);

// Gives the table, read again first if asked.
using PKeySource = std::function<std::span<const uint16_t>(bool reread)>;

// Of the key itself, or else of the other kind of membership in its partition.
absl::StatusOr<uint16_t> IndexOfPKey(const PKeySource& source, uint16_t p_key);

// The default key for an index that is not in use, such as ibsim makes up.
uint16_t PKeyAt(const PKeySource& source, uint16_t index);

}  // namespace madrigal::internal
