// Turns the bytes of a text file into UTF-8 with "\n" line ends, piece by piece.
#pragma once

#include <iconv.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace madrigal::internal {

// The text may have been saved with a byte order mark, as UTF-16, or with CRLF or CR. Zero bytes
// are dropped. Outside quotes, terminal colour codes are dropped too, and no-break spaces become
// spaces.
class TextDecoder {
 public:
  static constexpr size_t kStartBytes = 4;

  // `start` is at least the first kStartBytes of the file, which tell the encoding.
  explicit TextDecoder(std::string_view start);

  bool is_utf16() const { return big_endian_.has_value(); }
  // Whether text has followed a zero byte, so that the zero was no padding.
  bool is_binary() const { return is_binary_; }

  // Appends the text of the next bytes. Unless `last`, bytes whose meaning depends on the next
  // piece are held back. Fails only on a system that has no converter for UTF-16.
  absl::Status Decode(std::string_view bytes, bool last, std::string& text);

 private:
  struct CloseConverter {
    void operator()(iconv_t converter) const { iconv_close(converter); }
  };

  absl::StatusOr<std::string> FromUtf16(std::string_view bytes, bool last);
  void NoteZeros(std::string_view bytes);

  std::optional<bool> big_endian_;
  std::unique_ptr<void, CloseConverter> converter_;
  std::string held_bytes_;  // Part of a UTF-16 character.
  std::string held_text_;   // Text that may end inside a line end or a terminal's code.
  bool quoted_ = false;
  bool has_had_zero_ = false;
  bool is_binary_ = false;
};

}  // namespace madrigal::internal
