#include "madrigal/al/trace/line.h"

#include <unistd.h>

#include <cerrno>
#include <ctime>

#include <absl/strings/ascii.h>
#include <fmt/args.h>
#include <fmt/format.h>

#include "madrigal/al/internal/text.h"

namespace madrigal::trace {
namespace {

// "void madrigal::internal::Dispatcher::Route(int)" becomes "Dispatcher::Route".
std::string_view ShortName(std::string_view function) {
  function = function.substr(0, function.find('('));
  function.remove_prefix(function.rfind(' ') + 1);
  for (const std::string_view scope : {"madrigal::", "internal::", "trace::", "{anonymous}::"}) {
    if (function.starts_with(scope)) function.remove_prefix(scope.size());
  }
  return function;
}

std::string FormatTime(int64_t unix_time_ns) {
  const time_t seconds = unix_time_ns / 1'000'000'000;
  tm utc{};
  gmtime_r(&seconds, &utc);
  return fmt::format("{:02}\\{:02}\\{}-{:02}:{:02}:{:02}:{:03}", utc.tm_mon + 1, utc.tm_mday,
                     utc.tm_year + 1900, utc.tm_hour, utc.tm_min, utc.tm_sec,
                     unix_time_ns / 1'000'000 % 1000);
}

std::string FormatBody(const Record& record) {
  if (record.header.kind == RecordKind::kEntry) return ":[";
  if (record.header.kind == RecordKind::kExit) return ":]";
  fmt::dynamic_format_arg_store<fmt::format_context> values;
  for (const auto& value : record.values) {
    if (const auto* text = std::get_if<std::string>(&value)) {
      values.push_back(internal::Escaped(*text));
    } else {
      values.push_back(std::get<uint64_t>(value));
    }
  }
  return " :" + fmt::vformat(record.header.point->format, values);
}

}  // namespace

std::string FormatLine(uint64_t line_number, const Record& record) {
  const RecordHeader& header = record.header;
  return fmt::format(
      "{:08} {} {} {} {} {} {} [{}] :{}(){}\n", line_number, program_invocation_short_name,
      getpid(), record.thread_id, header.cpu, header.sequence, FormatTime(header.unix_time_ns),
      absl::AsciiStrToUpper(std::string(kComponentNames[Raw(header.point->component)])),
      ShortName(header.point->function), FormatBody(record));
}

}  // namespace madrigal::trace
