// Addresses carry a P_Key, but the kernel takes and gives its index in the port's table.
#pragma once

#include <functional>

#include <absl/status/statusor.h>

#include "madrigal/al/types.h"

namespace madrigal::internal {

// Gives the table, read again first if asked.
using PKeySource = std::function<std::span<const uint16_t>(bool reread)>;

// Prefers full membership of the key's partition to limited.
absl::StatusOr<uint16_t> IndexOfPKey(const PKeySource& source, uint16_t p_key);

// The default key for an index that is not in use, such as ibsim makes up.
uint16_t PKeyAt(const PKeySource& source, uint16_t index);

}  // namespace madrigal::internal
