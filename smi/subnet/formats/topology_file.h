// Reads a saved fabric in any of its forms, which it tells by their content.
#pragma once

#include <variant>

#include "madrigal/al/base/input_file.h"
#include "madrigal/smi/subnet/map/snapshot.h"

namespace madrigal::internal {

inline constexpr size_t kTopologyBytesMax = size_t{256} << 20;

// An error gives the file's name, the line and the cause. What can be left out without changing the
// rest, such as a link to a node that is not there, is a warning in the topology instead.
absl::StatusOr<Snapshot> LoadSavedFabric(const std::string& path);
absl::StatusOr<Snapshot> ReadSavedFabric(InputFile file);
// The first step of that, for a caller that takes other kinds of text too. Errors say "it".
absl::StatusOr<std::variant<Snapshot, std::string>> ReadSnapshotOrText(InputFile& file);
// For the forms that are text.
absl::StatusOr<Snapshot> ParseSavedFabric(std::string_view name, std::string_view text);

}  // namespace madrigal::internal
