#include "madrigal/al/base/text_decoder.h"

#include <algorithm>
#include <utility>

#include "madrigal/al/base/status.h"

namespace madrigal::internal {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
// The first bytes of all the sequences that Normalise() changes.
constexpr std::string_view kSequenceStarts = "\r\x1B\xC2\xEF";
constexpr size_t kSequenceBytesMax = 32;  // Of a terminal's code.
constexpr size_t kHeldBytesMax = size_t{64} << 10;

// Without a mark, UTF-16 gives itself away by the zero half of each ASCII character.
std::optional<bool> IsBigEndianUtf16(std::string_view bytes) {
  const bool zeros_first = bytes.size() >= 4 && bytes[0] == 0 && bytes[1] != 0 && bytes[2] == 0;
  const bool zeros_second = bytes.size() >= 4 && bytes[0] != 0 && bytes[1] == 0 && bytes[3] == 0;
  if (bytes.starts_with("\xFE\xFF") || zeros_first) return true;
  if (bytes.starts_with("\xFF\xFE") || zeros_second) return false;
  return std::nullopt;
}

// The length of a colour or cursor code at the start of `text`, or 0.
size_t TerminalCodeLength(std::string_view text) {
  if (!text.starts_with("\x1B[")) return 0;
  const size_t last = text.substr(0, kSequenceBytesMax).find_first_not_of("0123456789;?", 2);
  return last != std::string_view::npos && text[last] >= '@' ? last + 1 : 0;
}

// Works in place, since the text only shrinks. `quoted` is whether a quote is open on the line.
void Normalise(std::string& text, bool& quoted) {
  size_t kept = 0;
  for (size_t position = 0; position < text.size();) {
    const std::string_view rest = std::string_view(text).substr(position);
    char character = rest[0];
    size_t length = 1;
    if (character == '\r') {
      length = rest.starts_with("\r\r\n") ? 3 : rest.starts_with("\r\n") ? 2 : 1;
      character = '\n';
    } else if (!quoted && rest.starts_with(kNoBreakSpace)) {
      length = kNoBreakSpace.size();
      character = ' ';
    } else if (!quoted && (rest.starts_with(kUtf8Mark) || TerminalCodeLength(rest) > 0)) {
      position += character == '\x1B' ? TerminalCodeLength(rest) : kUtf8Mark.size();
      continue;
    }
    quoted = character != '\n' && quoted != (character == '"');
    text[kept++] = character;
    position += length;
  }
  text.resize(kept);
}

// Where to cut `text` so that no sequence is cut in two.
size_t SafeCut(std::string_view text) {
  size_t cut = text.size();
  for (size_t back = 1;
       back <= kSequenceBytesMax && back <= cut && text.size() - cut < kHeldBytesMax; ++back) {
    if (kSequenceStarts.find(text[cut - back]) != std::string_view::npos)
      cut -= std::exchange(back, 0);
  }
  return cut;
}

// iconv refuses half a surrogate pair. The half becomes the three bytes that UTF-8 would give its
// number, so that one broken character does not cost the file.
void AppendLoneSurrogate(std::string_view unit, bool big_endian, std::string& text) {
  const auto high = static_cast<uint8_t>(unit[big_endian ? 0 : 1]);
  const auto low = static_cast<uint8_t>(unit[big_endian ? 1 : 0]);
  text += {'\xED', static_cast<char>(0x80 | (high & 0xF) << 2 | low >> 6),
           static_cast<char>(0x80 | (low & 0x3F))};
}

}  // namespace

TextDecoder::TextDecoder(std::string_view start) : big_endian_(IsBigEndianUtf16(start)) {}

absl::Status TextDecoder::Decode(std::string_view bytes, bool last, std::string& text) {
  std::string converted;
  if (is_utf16()) {
    ASSIGN_OR_RETURN(converted, FromUtf16(bytes, last));
    bytes = converted;
  }
  const auto has = [&](char byte) { return bytes.find(byte) != std::string_view::npos; };
  const bool has_zero = has('\0');
  if (has_zero || has_had_zero_) NoteZeros(bytes);
  // Most texts need no change.
  if (held_text_.empty() && !has_zero && std::ranges::none_of(kSequenceStarts, has)) {
    const size_t line_start = bytes.rfind('\n') + 1;
    const bool odd_quotes = std::ranges::count(bytes.substr(line_start), '"') % 2 != 0;
    quoted_ = (quoted_ && line_start == 0) != odd_quotes;
    text += bytes;
    return absl::OkStatus();
  }
  std::string piece = std::exchange(held_text_, {}).append(bytes);
  std::erase(piece, '\0');
  const size_t cut = last ? piece.size() : SafeCut(piece);
  held_text_ = piece.substr(cut);
  piece.resize(cut);
  Normalise(piece, quoted_);
  text += piece;
  return absl::OkStatus();
}

absl::StatusOr<std::string> TextDecoder::FromUtf16(std::string_view bytes, bool last) {
  if (converter_ == nullptr) {
    iconv_t converter = iconv_open("UTF-8", *big_endian_ ? "UTF-16BE" : "UTF-16LE");
    if (reinterpret_cast<intptr_t>(converter) == -1)
      return SystemError(errno,
                         "this system's iconv cannot convert UTF-16; save the file as UTF-8");
    converter_.reset(converter);
  }
  held_bytes_ += bytes;
  char* input = held_bytes_.data();
  size_t input_left = held_bytes_.size();
  std::string text;
  std::string block(size_t{16} << 10, '\0');
  while (input_left >= 2) {
    char* output = block.data();
    size_t output_left = block.size();
    const bool stopped =
        iconv(converter_.get(), &input, &input_left, &output, &output_left) == SIZE_MAX;
    const int cause = stopped ? errno : 0;
    text.append(block.data(), output);
    const bool is_cut = cause == EINVAL;
    if (is_cut && (!last || input_left < 2)) break;
    if (!is_cut && cause != EILSEQ) continue;
    AppendLoneSurrogate({input, 2}, *big_endian_, text);
    input += 2;
    input_left -= 2;
  }
  held_bytes_.erase(0, held_bytes_.size() - input_left);
  return text;
}

// Some tools pad a file with zeros, and DOS editors end one with Ctrl-Z.
void TextDecoder::NoteZeros(std::string_view bytes) {
  const size_t first_zero = std::exchange(has_had_zero_, true) ? 0 : bytes.find('\0');
  if (bytes.find_first_not_of(std::string_view("\0\x1A", 2), first_zero) != std::string_view::npos)
    is_binary_ = true;
}

}  // namespace madrigal::internal
