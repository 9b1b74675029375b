#pragma once

#include <absl/functional/function_ref.h>

#include "madrigal/smi/subnet/map/snapshot.h"

namespace madrigal::internal {

// Gives `write` the file's bytes in pieces, before compression.
void WriteSnapshot(const Snapshot& snapshot, absl::FunctionRef<void(ByteView)> write);

}  // namespace madrigal::internal
