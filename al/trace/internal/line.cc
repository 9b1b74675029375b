#include "madrigal/al/trace/internal/line.h"

#include <unistd.h>

#include <cerrno>
#include <ctime>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "madrigal/al/base/text.h"

namespace madrigal::trace {
namespace {

std::string FormatTime(int64_t unix_time_ns) {
  const time_t seconds = unix_time_ns / 1'000'000'000;
  tm utc{};
  gmtime_r(&seconds, &utc);
  return fmt::format("{:02}\\{:02}\\{}-{:02}:{:02}:{:02}:{:03}", utc.tm_mon + 1, utc.tm_mday,
                     utc.tm_year + 1900, utc.tm_hour, utc.tm_min, utc.tm_sec,
                     unix_time_ns / 1'000'000 % 1000);
}

// The format may come from a file, so only what trace points use is honoured: {} and {:#0Nx}.
std::string FormatValue(const StoredValue& value, std::string_view specification) {
  if (const auto* text = std::get_if<std::string>(&value)) return internal::Escaped(*text);
  if (const auto* bytes = std::get_if<Bytes>(&value))
    return fmt::format("({} bytes)", bytes->size());
  if (!specification.ends_with('x')) return std::to_string(std::get<uint64_t>(value));
  const char digit = specification.size() > 1 ? specification[specification.size() - 2] : '0';
  return fmt::format("{:#0{}x}", std::get<uint64_t>(value),
                     absl::ascii_isdigit(static_cast<unsigned char>(digit)) ? digit - '0' : 0);
}

std::string FormatBody(const Record& record) {
  if (record.header.kind == RecordKind::kEntry) return ":[";
  return record.header.kind == RecordKind::kExit ? ":]" : " :" + FormatEvent(record);
}

}  // namespace

std::string ShortName(std::string_view signature) {
  // Clang differs from GCC in its word for an unnamed namespace, and in putting a result's * or &
  // against the name.
  const std::string as_gcc =
      absl::StrReplaceAll(std::string(signature), {{"(anonymous namespace)", "{anonymous}"}});
  std::string_view function = std::string_view(as_gcc).substr(0, as_gcc.find('('));
  function.remove_prefix(function.find_last_of(" *&") + 1);
  for (const std::string_view scope : {"madrigal::", "internal::", "trace::", "{anonymous}::"}) {
    if (function.starts_with(scope)) function.remove_prefix(scope.size());
  }
  return std::string(function);
}

std::string FormatEvent(const Record& record) {
  std::string text;
  std::string_view rest = record.header.point->format;
  for (const StoredValue& value : record.values) {
    if (rest.find('{') == std::string_view::npos) break;
    const auto [before, field] = internal::SplitOnce(rest, '{');
    const auto [specification, after] = internal::SplitOnce(field, '}');
    text.append(before).append(FormatValue(value, specification));
    rest = after;
  }
  return text.append(rest);
}

std::string FormatLine(uint64_t line_number, const Record& record) {
  const RecordHeader& header = record.header;
  return fmt::format(
      "{:08} {} {} {} {} {} {} [{}] :{}(){}\n", line_number, program_invocation_short_name,
      getpid(), record.thread_id, header.cpu, header.sequence, FormatTime(header.unix_time_ns),
      absl::AsciiStrToUpper(std::string(kComponentNames[Raw(header.point->component)])),
      ShortName(header.point->function), FormatBody(record));
}

}  // namespace madrigal::trace
