#include "madrigal/tools/program/arguments.h"

#include <getopt.h>

#include <algorithm>
#include <charconv>
#include <ranges>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"

namespace madrigal::cli {

using namespace internal;

namespace {

constexpr absl::string_view kUsagePayload = "madrigal/usage";
// What getopt_long returns for the first long option. Letters are below it.
constexpr int kFirstLongCode = 256;

bool IsSpelledOut(const Option& option, const std::vector<std::string>& words) {
  const std::string whole = std::string("--") + option.name;
  return std::ranges::any_of(
      words, [&](const std::string& word) { return SplitOnce(word, '=').first == whole; });
}

struct GetoptTables {
  GetoptTables(const std::vector<Option>& options, const std::vector<std::string>& words) {
    for (const Option& each : options) {
      const int code = kFirstLongCode + static_cast<int>(&each - options.data());
      const int value = each.argument != nullptr ? required_argument : no_argument;
      if (each.can_be_abbreviated || IsSpelledOut(each, words))
        longs.push_back({each.name, value, nullptr, code});
      if (each.letter == 0 || letters.find(each.letter) != std::string::npos) continue;
      letters += each.letter;
      if (each.argument != nullptr) letters += ':';
    }
    longs.push_back({});
  }

  std::string letters = ":";  // The colon keeps getopt from printing its own messages.
  std::vector<option> longs;
};

}  // namespace

absl::Status UsageError(std::string_view message) {
  absl::Status error = absl::InvalidArgumentError(std::string(message));
  error.SetPayload(kUsagePayload, absl::Cord());
  return error;
}

bool IsUsageError(const absl::Status& status) {
  return status.GetPayload(kUsagePayload).has_value();
}

absl::StatusOr<Arguments> Arguments::Parse(const std::vector<Option>& options,
                                           std::vector<std::string> words, bool stop_at_operand) {
  GetoptTables tables(options, words);
  if (stop_at_operand) tables.letters.insert(0, "+");
  std::string program = "madrigal";
  std::vector<char*> argv{program.data()};
  for (std::string& word : words) argv.push_back(word.data());
  const auto argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);

  Arguments arguments;
  optind = 0;
  for (int code; (code = getopt_long(argc, argv.data(), tables.letters.c_str(), tables.longs.data(),
                                     nullptr)) != -1;) {
    if (code == '?' || code == ':') {
      const bool is_letter = optopt != 0 && optopt < kFirstLongCode;
      const std::string spelling = is_letter ? std::string{'-', static_cast<char>(optopt)}
                                             : argv[static_cast<size_t>(optind) - 1];
      return UsageError(fmt::format("option {} {}", Quoted(spelling),
                                    code == ':' ? "needs a value" : "is unknown or ambiguous"));
    }
    const Option& found =
        code >= kFirstLongCode
            ? options[static_cast<size_t>(code - kFirstLongCode)]
            : *std::ranges::find(options, static_cast<char>(code), &Option::letter);
    arguments.given_.push_back({found, optarg != nullptr ? optarg : ""});
  }
  arguments.operands_.assign(argv.begin() + optind, argv.end() - 1);
  return arguments;
}

std::optional<std::string> Arguments::Value(std::string_view name) const {
  for (const auto& [option, value] : std::views::reverse(given_)) {
    if (option.name != name) continue;
    read_.insert(option.name);
    return value;
  }
  return std::nullopt;
}

std::string_view Arguments::LastOf(const std::vector<std::string_view>& names) const {
  for (const auto& [option, value] : std::views::reverse(given_)) {
    if (std::ranges::find(names, option.name) != names.end())
      return *read_.insert(option.name).first;
  }
  return {};
}

std::vector<std::string_view> Arguments::Unread() const {
  std::vector<std::string_view> names;
  for (const auto& [option, value] : given_) {
    if (!option.does_nothing && !read_.contains(option.name)) names.emplace_back(option.name);
  }
  return names;
}

absl::StatusOr<std::optional<uint64_t>> Arguments::Number(std::string_view name, uint64_t most,
                                                          uint64_t least) const {
  const std::optional<std::string> text = Value(name);
  if (!text) return std::nullopt;
  const std::optional<uint64_t> number = ParseCNumber(*text);
  if (number && *number >= least && *number <= most) return number;
  return UsageError(
      fmt::format("--{} needs a number from {} to {}, not {}", name, least, most, Quoted(*text)));
}

absl::StatusOr<Duration> Arguments::Seconds(std::string_view name, Duration otherwise) const {
  const std::optional<std::string> text = Value(name);
  if (!text) return otherwise;
  double seconds = 0;
  const auto [end, error] = std::from_chars(text->data(), text->data() + text->size(), seconds);
  if (error == std::errc() && *end == '\0' && seconds >= 0.001 && seconds <= 86'400)
    return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
  return UsageError(
      fmt::format("--{} needs from 0.001 to 86400 seconds, not {}", name, Quoted(*text)));
}

std::optional<uint64_t> ParseCNumber(const std::string& text) {
  return ParseNumber(Trim(text), Trim(text).starts_with('0') ? 8 : 10);
}

std::optional<double> ParsePercent(const std::string& text) {
  double percent = 0;
  const char* const last = text.data() + text.size() - (text.ends_with('%') ? 1 : 0);
  const auto [end, error] = std::from_chars(text.data(), last, percent);
  return error == std::errc() && end == last ? std::optional(percent) : std::nullopt;
}

}  // namespace madrigal::cli
