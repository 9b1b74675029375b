// Takes the secrets out of a MAD, for those who may not see them.
#pragma once

#include "madrigal/mad/wire/header.h"

namespace madrigal::internal {

// Zeroes every key in the headers and the data. `mad` is one packet of 256 bytes, a segment of an
// RMPP transfer included, or with `reassembled` a whole message of any length from its headers up.
void BlankKeys(ByteSpan mad, bool reassembled = false);
// Trap 256 tells the key that was tried, which may be the right one for another port.
void BlankNotice(ByteSpan data);

}  // namespace madrigal::internal
