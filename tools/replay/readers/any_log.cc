#include "madrigal/tools/replay/readers/any_log.h"

#include "madrigal/al/base/scanner.h"
#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/base/text_decoder.h"
#include "madrigal/al/trace/internal/file_format.h"
#include "madrigal/tools/replay/readers/capture.h"
#include "madrigal/tools/replay/readers/own_trace.h"
#include "madrigal/tools/replay/readers/text_log.h"

namespace madrigal::replay {
namespace {

using namespace internal;

// A log's first record must be in this much of its file.
constexpr size_t kStartBytes = size_t{256} << 10;
constexpr std::string_view kTraceName = "madrigal";
constexpr std::string_view kCaptureName = "pcap";
constexpr std::string_view kTraceTitle = "Madrigal trace";
constexpr std::string_view kCaptureTitle = "packet capture";

std::vector<TextFormat> TextFormats() {
  return {OwnTextFormat(),  WinofFormat(), LustreFormat(), LibvmaFormat(),
          FreeflowFormat(), GdbFormat(),   OpensmFormat()};
}

std::optional<TextFormat> RecogniseText(std::string_view text) {
  std::optional<TextFormat> best;
  size_t best_count = 0;
  for (const TextFormat& format : TextFormats()) {
    if (const size_t count = CountRecognised(format, text); count > best_count)
      std::tie(best, best_count) = std::pair(format, count);
  }
  return best;
}

absl::Status Unknown(const std::string& path, std::string_view start) {
  const bool is_binary = !TextDecoder(start).is_utf16() && Has(start, std::string_view("\0", 1));
  const std::string_view what = start.empty() ? "is empty"
                                : start.starts_with("\x1F\x8B")
                                    ? "is compressed; try 'zcat FILE | madrigal replay -'"
                                : is_binary ? "is a binary file of no known format"
                                            : "has no record of a known format near its start";
  return Error(Code::kInvalidArgument, "{} {}. The known formats are: {}", Escaped(path), what,
               Join(KnownFormats(), ", "));
}

absl::Status ReadAs(InputFile file, std::string_view start, Model& model) {
  const auto name = [&](std::string_view format, std::string_view title) {
    std::tie(model.format, model.format_title) = std::pair(format, title);
  };
  if (start.starts_with(trace::kFileMagic)) {
    name(kTraceName, kTraceTitle);
    return ReadOwnTrace(std::move(file), model);
  }
  if (IsCapture(start)) {
    name(kCaptureName, kCaptureTitle);
    return ReadCapture(file, model);
  }
  std::string text;
  RETURN_IF_ERROR(TextDecoder(start).Decode(start, /*last=*/true, text));
  const std::optional<TextFormat> format = RecogniseText(text);
  if (!format) return Unknown(file.path(), start);
  name(format->name, format->title);
  return ReadTextLog(file, *format, model);
}

}  // namespace

std::vector<std::string> KnownFormats() {
  std::vector<std::string> titles{std::string(kTraceTitle)};
  for (const TextFormat& format : TextFormats()) titles.emplace_back(format.title);
  titles.push_back(fmt::format("{} (pcap or pcapng, of InfiniBand or RoCE)", kCaptureTitle));
  return titles;
}

std::vector<std::string_view> FormatNames() {
  std::vector<std::string_view> names{kTraceName, kCaptureName};
  for (const TextFormat& format : TextFormats()) names.push_back(format.name);
  return names;
}

absl::Status ReadLog(const std::string& path, Model& model) {
  ASSIGN_OR_RETURN(InputFile file, InputFile::Open(path));
  ASSIGN_OR_RETURN(const std::string_view peeked, file.Peek(kStartBytes));
  const std::string start(peeked);
  RETURN_IF_ERROR(ReadAs(std::move(file), start, model));
  model.Finish();
  return absl::OkStatus();
}

}  // namespace madrigal::replay
