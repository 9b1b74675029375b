#include "madrigal/al/base/text.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstring>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace madrigal::internal {
namespace {

constexpr std::string_view kBlanks = " \t\r\n\f\v";

}  // namespace

std::string_view Trim(std::string_view text) {
  const size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = text.find(separator); end != std::string_view::npos;
       end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::pair<std::string_view, std::string_view> SplitOnce(std::string_view text, char separator) {
  const size_t position = text.find(separator);
  if (position == std::string_view::npos) return {text, {}};
  return {text.substr(0, position), text.substr(position + 1)};
}

std::vector<std::string_view> Words(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = Trim(text); !text.empty(); text = Trim(text.substr(words.back().size()))) {
    words.push_back(text.substr(0, text.find_first_of(kBlanks)));
  }
  return words;
}

std::string Join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

bool EqualsIgnoringCase(std::string_view left, std::string_view right) {
  const auto lower = [](char letter) { return std::tolower(static_cast<uint8_t>(letter)); };
  return std::ranges::equal(left, right, {}, lower, lower);
}

std::optional<uint64_t> ParseNumber(std::string_view text, int base) {
  if (text.starts_with("0x") || text.starts_with("0X")) {
    text.remove_prefix(2);
    base = 16;
  }
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::string Escaped(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (character >= ' ' && character <= '~') {
      escaped += character;
    } else {
      escaped += fmt::format("\\x{:02x}", static_cast<uint8_t>(character));
    }
  }
  return escaped;
}

std::string Html(std::string_view text) {
  return absl::StrReplaceAll(
      Escaped(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string CleanDescription(std::string description) {
  std::ranges::replace_if(
      description, [](char character) { return character < ' ' || character > '~'; }, ' ');
  return description;
}

std::string Quoted(std::string_view text) {
  constexpr size_t kShownMax = 72;
  return fmt::format("'{}{}'", Escaped(text.substr(0, kShownMax)),
                     text.size() > kShownMax ? "..." : "");
}

std::string Counted(uint64_t count, std::string_view one, std::string_view several) {
  return fmt::format("{} {}", count, count == 1 ? one : several);
}

std::string DottedLine(std::string_view label, std::string_view value) {
  return fmt::format("{:.<33}{}\n", fmt::format("{}:", label), value);
}

std::string Roughly(std::chrono::nanoseconds duration) {
  using namespace std::chrono;
  if (duration < minutes(2))
    return fmt::format("{} s", std::max(round<seconds>(duration), seconds(1)).count());
  if (duration < hours(2)) return fmt::format("{} min", round<minutes>(duration).count());
  return fmt::format("{} h", round<hours>(duration).count());
}

std::string WithSingleSpaces(std::string_view text) {
  std::string result;
  for (const std::string_view word : Words(text)) {
    if (!result.empty()) result += ' ';
    result += word;
  }
  return result;
}

std::string Folded(std::string_view name) { return absl::AsciiStrToLower(WithSingleSpaces(name)); }

bool IsBeforeByName(std::string_view one, std::string_view other) {
  // A GUID's digits are one number.
  if (one.starts_with("0x") || other.starts_with("0x"))
    return std::pair(one.starts_with("0x"), one) < std::pair(other.starts_with("0x"), other);
  return strverscmp(std::string(one).c_str(), std::string(other).c_str()) < 0;
}

}  // namespace madrigal::internal
