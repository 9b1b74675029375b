#pragma once

#include "madrigal/al/base/input_file.h"
#include "madrigal/smi/subnet/map/snapshot.h"

namespace madrigal::internal {

// Unpacked. One subnet's largest fat tree takes about a third of this.
inline constexpr size_t kSnapshotBytesMax = size_t{1} << 30;

absl::StatusOr<bool> IsSnapshot(InputFile& file);
// Trusts nothing. An error says "it".
absl::StatusOr<Snapshot> ReadSnapshot(InputFile& file);

}  // namespace madrigal::internal
