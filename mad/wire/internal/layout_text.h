// What the texts of fields, layouts and MADs share.
#pragma once

#include <string>
#include <vector>

#include "madrigal/al/types.h"

namespace madrigal::internal {

// At least `size` bytes, with zeros after the given ones.
std::vector<uint8_t> PaddedTo(size_t size, ByteView bytes);
std::string HexDigits(ByteView bytes);

}  // namespace madrigal::internal
