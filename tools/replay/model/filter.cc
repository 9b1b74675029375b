#include "madrigal/tools/replay/model/filter.h"

#include <charconv>

#include <absl/strings/ascii.h>

#include "madrigal/al/base/text.h"

namespace madrigal::replay {
namespace {

using namespace std::chrono_literals;
using namespace internal;

std::optional<Duration> ParseSeconds(std::string_view text) {
  double seconds = -1;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  if (error != std::errc() || end != text.end() || !(seconds >= 0 && seconds < 1e9))
    return std::nullopt;
  return Duration(std::llround(seconds * 1e9));
}

// Providers change the upper half, and the Windows AL prints the bytes in the order of memory.
bool IsSameTid(uint64_t wanted, uint64_t tid) {
  const auto low = [](uint64_t value) { return static_cast<uint32_t>(value); };
  const bool is_whole = wanted > UINT32_MAX;
  if (is_whole && low(__builtin_bswap64(wanted)) == low(tid)) return true;
  return low(wanted) == low(tid) && (!is_whole || tid <= UINT32_MAX || wanted == tid);
}

bool HasWord(std::string_view text, std::string_view word) {
  if (word.starts_with("0x")) word.remove_prefix(2);
  const auto is_part_of_word = [&](size_t at) {
    return at < text.size() && absl::ascii_isalnum(static_cast<unsigned char>(text[at]));
  };
  for (size_t at = 0; at + word.size() <= text.size(); ++at) {
    const bool starts =
        at == 0 || !is_part_of_word(at - 1) || (at >= 2 && text.substr(at - 2, 2) == "0x");
    if (starts && !is_part_of_word(at + word.size()) &&
        EqualsIgnoringCase(text.substr(at, word.size()), word))
      return true;
  }
  return false;
}

}  // namespace

std::optional<Filter::Limit> Filter::Limit::Parse(std::string_view text) {
  if (text.starts_with('+')) {
    const std::optional<Duration> seconds = ParseSeconds(text.substr(1));
    return seconds ? std::optional(Limit{*seconds, true}) : std::nullopt;
  }
  const std::vector<std::string_view> parts = Split(text, ':');
  if (parts.size() != 2 && parts.size() != 3) return std::nullopt;
  const uint64_t hours = ParseNumber(parts[0]).value_or(24);
  const uint64_t minutes = ParseNumber(parts[1]).value_or(60);
  const Duration seconds = parts.size() == 3 ? ParseSeconds(parts[2]).value_or(60s) : 0s;
  if (hours >= 24 || minutes >= 60 || seconds >= 60s) return std::nullopt;
  return Limit{static_cast<int64_t>(hours) * 1h + static_cast<int64_t>(minutes) * 1min + seconds,
               false};
}

bool Filter::Passes(const Moment& moment, const Moment& start) const {
  const auto time_for = [&](const Limit& limit) {
    return limit.from_start ? Between(start, moment) : moment.time->since_epoch % 24h;
  };
  if ((since || until) && !moment.time) return false;
  if ((since && time_for(*since) < since->time) || (until && time_for(*until) > until->time))
    return false;
  return thread.empty() || EqualsIgnoringCase(thread, ToString(moment.thread)) ||
         (thread == "0" && moment.thread.cpu);
}

bool Filter::Passes(const LogRecord& record, const Moment& start) const {
  if (tid && !(record.tid && IsSameTid(*tid, *record.tid))) return false;
  return Passes(record.moment, start) && (object.empty() || HasWord(record.text, object));
}

bool Filter::Passes(const LoggedTransaction& transaction, const Moment& start) const {
  return object.empty() && (!tid || IsSameTid(*tid, transaction.tid)) &&
         Passes(transaction.began, start);
}

}  // namespace madrigal::replay
