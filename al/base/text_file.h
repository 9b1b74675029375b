// The one place where users' text files are read, so that each reader accepts the same variants.
#pragma once

#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include "madrigal/al/base/input_file.h"

namespace madrigal::internal {

// A file's whole text, as TextDecoder gives it. A file above `bytes_max`, or a binary file, is
// refused. Pipes work too.
absl::StatusOr<std::string> ReadTextFile(const std::string& path, size_t bytes_max);
// The same for a file that is open. An error says "it".
absl::StatusOr<std::string> ReadText(InputFile& file, size_t bytes_max);

// Calls `visit` with each line that is not blank, trimmed, until one fails. The error then starts
// with "NAME:LINE".
absl::Status ForEachLine(std::string_view name, std::string_view text,
                         absl::FunctionRef<absl::Status(std::string_view line, int number)> visit);

// Whether a line is a shell prompt or a code fence, as text copied from a terminal or a ticket has.
bool IsPasteDebris(std::string_view line);

}  // namespace madrigal::internal
