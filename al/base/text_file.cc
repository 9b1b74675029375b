#include "madrigal/al/base/text_file.h"

#include <filesystem>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/base/text_decoder.h"

namespace madrigal::internal {
namespace {

constexpr size_t kLineBytesMax = size_t{64} << 10;

absl::Status TooLarge(size_t bytes_max) {
  return Error(Code::kResourceExhausted, "it is larger than the limit of {} MiB", bytes_max >> 20);
}

}  // namespace

absl::StatusOr<std::string> ReadText(InputFile& file, size_t bytes_max) {
  // A pipe has no size, so the bytes are counted as well.
  std::error_code no_size;
  if (std::filesystem::file_size(file.path(), no_size) > bytes_max && !no_size)
    return TooLarge(bytes_max);
  ASSIGN_OR_RETURN(const std::string_view start, file.Peek(TextDecoder::kStartBytes));
  if (start.starts_with("\x1F\x8B"))
    return absl::InvalidArgumentError("it is compressed with gzip; unpack it first");
  TextDecoder decoder(start);
  std::string text;
  size_t size = 0;
  for (bool last = false; !last;) {
    ASSIGN_OR_RETURN(const std::string_view bytes, file.Peek(1));
    size += bytes.size();
    if (size > bytes_max) return TooLarge(bytes_max);
    last = bytes.empty();
    RETURN_IF_ERROR(decoder.Decode(bytes, last, text));
    file.Skip(bytes.size());
  }
  if (decoder.is_binary()) return absl::InvalidArgumentError("it is a binary file, not text");
  // DOS editors end a file with Ctrl-Z.
  text.erase(text.find_last_not_of('\x1A') + 1);
  return text;
}

absl::StatusOr<std::string> ReadTextFile(const std::string& path, size_t bytes_max) {
  absl::StatusOr<InputFile> file = InputFile::OpenUnnamed(path);
  absl::StatusOr<std::string> text = file.ok() ? ReadText(*file, bytes_max) : file.status();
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
  // "$ cmd", "user@host:~$ cmd", "[user@host dir]# cmd", "host:~ # cmd", or a switch's
  // "name (config) # cmd".
  const size_t mark = line.find_first_of("$#%>");
  if (mark == std::string_view::npos || (mark + 1 < line.size() && line[mark + 1] != ' ')) {
    return false;
  }
  const std::string_view before = line.substr(0, mark);
  if (before.find('"') != std::string_view::npos) return false;
  if (before.ends_with("(config) ")) return true;
  return (before.empty() && line[0] != '#') || before.find_first_of("@~") != std::string_view::npos;
}

}  // namespace madrigal::internal
