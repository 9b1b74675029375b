// The one place where users' text files are read, so that each reader accepts the same variants.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

namespace madrigal::internal {

// A file's text as UTF-8 with "\n" line ends, whether it was saved with a byte order mark, as
// UTF-16, or with CRLF or CR. Terminal colour codes are dropped, and no-break spaces outside quotes
// become spaces. A file above `bytes_max`, or a binary one, is refused. Pipes work too.
absl::StatusOr<std::string> ReadTextFile(const std::string& path, size_t bytes_max);

// The same for bytes already in memory.
absl::StatusOr<std::string> DecodeText(std::string text);

// The same conversions for a text that is too long to hold, piece by piece. Zero bytes are dropped.
class TextDecoder {
 public:
  // `start` is the first few bytes, which tell the encoding.
  explicit TextDecoder(std::string_view start);

  bool is_utf16() const { return big_endian_.has_value(); }
  // Appends the text of the next bytes. Unless they are the last, it may keep back a few whose
  // meaning depends on what follows.
  void Decode(std::string_view bytes, bool last, std::string& text);

 private:
  std::optional<bool> big_endian_;
  std::string held_bytes_;
  std::string held_text_;
};

// Calls `visit` with each line that is not blank, trimmed, until one fails. The error then starts
// with "NAME:LINE".
absl::Status ForEachLine(std::string_view name, std::string_view text,
                         absl::FunctionRef<absl::Status(std::string_view line, int number)> visit);

// Whether a line is a shell prompt or a code fence, as text copied from a terminal or a ticket has.
bool IsPasteDebris(std::string_view line);

}  // namespace madrigal::internal
