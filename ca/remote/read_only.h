// What a client without full access may send. The daemon enforces it, and the library checks it
// too, so that a refusal comes from the call that caused it.
#pragma once

#include <absl/status/status.h>

#include "madrigal/al/al.h"
#include "madrigal/al/types.h"

namespace madrigal::remote {

// kPermissionDenied: "this user may only read through madrigald, so WHAT is refused; ...".
absl::Status ReadOnlyError(std::string_view what);

// OK only for a request that is on the list of those known to change nothing. `mad` has at least
// 256 bytes.
absl::Status CheckOnlyReads(QpType from, ByteView mad, const Address& to);

}  // namespace madrigal::remote
