#include "madrigal/al/base/text_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "madrigal/al/base/descriptor.h"
#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"

namespace madrigal::internal {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr size_t kLineBytesMax = size_t{64} << 10;
constexpr size_t kSequenceBytesMax = 32;  // Of a terminal's code.

absl::StatusOr<std::string> ReadBytes(const std::string& path, size_t bytes_max) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file.valid() || fstat(file.get(), &status) != 0) return SystemError(errno, "cannot open it");
  std::string bytes;
  std::array<char, size_t{64} << 10> block;
  while (std::max(bytes.size(), static_cast<size_t>(status.st_size)) <= bytes_max) {
    const ssize_t count = read(file.get(), block.data(), block.size());
    if (count == 0) return bytes;
    if (count > 0) bytes.append(block.data(), static_cast<size_t>(count));
    if (count < 0 && errno != EINTR) return SystemError(errno, "cannot read it");
  }
  return Error(Code::kResourceExhausted, "it is larger than the limit of {} MiB", bytes_max >> 20);
}

void AppendUtf8(std::string& text, uint32_t code) {
  const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<uint32_t, 4> kLeads{0x00, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(kLeads[static_cast<size_t>(trailing)] | code >> (6 * trailing));
  for (int rest = trailing - 1; rest >= 0; --rest) {
    text += static_cast<char>(0x80 | (code >> (6 * rest) & 0x3F));
  }
}

std::string FromUtf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](size_t offset) -> uint32_t {
    const uint32_t first = static_cast<uint8_t>(bytes[offset]);
    const uint32_t second = static_cast<uint8_t>(bytes[offset + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (size_t offset = 0; offset + 1 < bytes.size(); offset += 2) {
    uint32_t code = unit(offset);
    if ((code & 0xFC00) == 0xD800 && offset + 3 < bytes.size() &&
        (unit(offset + 2) & 0xFC00) == 0xDC00) {
      offset += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(offset) & 0x3FF));
    }
    AppendUtf8(text, code);
  }
  return text;
}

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

// Works in place, since the text only shrinks.
void Normalise(std::string& text) {
  size_t kept = 0;
  bool quoted = false;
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

}  // namespace

absl::StatusOr<std::string> DecodeText(std::string text) {
  if (text.starts_with("\x1F\x8B")) {
    return absl::InvalidArgumentError("it is compressed with gzip; unpack it first");
  }
  if (const std::optional<bool> big_endian = IsBigEndianUtf16(text))
    text = FromUtf16(text, *big_endian);
  // DOS editors end a file with Ctrl-Z, and some tools pad it with zeros.
  text.erase(text.find_last_not_of(std::string_view("\0\x1A", 2)) + 1);
  if (text.find('\0') != std::string::npos) {
    return absl::InvalidArgumentError("it is a binary file, not text");
  }
  Normalise(text);
  return text;
}

TextDecoder::TextDecoder(std::string_view start) : big_endian_(IsBigEndianUtf16(start)) {}

void TextDecoder::Decode(std::string_view bytes, bool last, std::string& text) {
  std::string converted;
  if (big_endian_) {
    held_bytes_ += bytes;
    size_t whole = held_bytes_.size() / 2 * 2;
    const bool pair_is_cut =
        whole > 0 && (held_bytes_[whole - (*big_endian_ ? 2 : 1)] & 0xFC) == 0xD8;
    if (pair_is_cut && !last) whole -= 2;
    bytes = converted = FromUtf16(std::string_view(held_bytes_).substr(0, whole), *big_endian_);
    held_bytes_.erase(0, whole);
  }
  // Everything that needs changing begins with one of these, and most texts have none.
  constexpr std::string_view kStarts("\r\x1B\xC2\xEF\0", 5);
  if (held_text_.empty() && std::ranges::none_of(kStarts, [&](char start) {
        return bytes.find(start) != std::string_view::npos;
      })) {
    text += bytes;
    return;
  }
  std::string piece = std::exchange(held_text_, {}).append(bytes);
  std::erase(piece, '\0');
  size_t cut = piece.size();
  // Back to a place with no such beginning shortly before it.
  for (size_t back = 1;
       !last && back <= kSequenceBytesMax && back <= cut && piece.size() - cut < kLineBytesMax;
       ++back) {
    if (kStarts.find(piece[cut - back]) != std::string_view::npos) cut -= std::exchange(back, 0);
  }
  held_text_ = piece.substr(cut);
  piece.resize(cut);
  Normalise(piece);
  text += piece;
}

absl::StatusOr<std::string> ReadTextFile(const std::string& path, size_t bytes_max) {
  absl::StatusOr<std::string> text = ReadBytes(path, bytes_max);
  if (text.ok()) text = DecodeText(*std::move(text));
  if (!text.ok()) return WithContext(Escaped(path), text.status());
  return text;
}

absl::Status ForEachLine(std::string_view name, std::string_view text,
                         absl::FunctionRef<absl::Status(std::string_view line, int number)> visit) {
  for (int number = 1; !text.empty(); ++number) {
    const auto [whole, rest] = SplitOnce(text, '\n');
    text = rest;
    const std::string_view line = Trim(whole);
    if (line.empty()) continue;
    const absl::Status status =
        line.size() <= kLineBytesMax
            ? visit(line, number)
            : Error(Code::kResourceExhausted, "the line is longer than the limit of {} KiB",
                    kLineBytesMax >> 10);
    if (!status.ok()) return WithContext(fmt::format("{}:{}", Escaped(name), number), status);
  }
  return absl::OkStatus();
}

bool IsPasteDebris(std::string_view line) {
  if (line.starts_with("```") || line.starts_with("PS ")) return true;
  // "$ cmd", "user@host:~$ cmd", "[user@host dir]# cmd" or "host:~ # cmd".
  const size_t mark = line.find_first_of("$#%>");
  if (mark == std::string_view::npos || (mark + 1 < line.size() && line[mark + 1] != ' ')) {
    return false;
  }
  const std::string_view before = line.substr(0, mark);
  if (before.find('"') != std::string_view::npos) return false;
  return (before.empty() && line[0] != '#') || before.find_first_of("@~") != std::string_view::npos;
}

}  // namespace madrigal::internal
