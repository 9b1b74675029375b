#include "madrigal/al/base/host_list.h"

#include <map>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"

namespace madrigal::internal {
namespace {

using Texts = std::vector<std::string>;

// Far longer than a description, and short enough that the most names fit in memory.
constexpr size_t kNameBytesMax = 256;

absl::Status TooMany() {
  return Error(Code::kInvalidArgument, "it has more than {} names", kListedHostsMax);
}

// "01-03,7". The first number of a range gives the width.
absl::StatusOr<Texts> NumbersIn(std::string_view ranges) {
  Texts numbers;
  for (const std::string_view range : Split(ranges, ',')) {
    const auto [low, high] = SplitOnce(Trim(range), '-');
    const std::optional<uint64_t> first = ParseNumber(low);
    const std::optional<uint64_t> last = low == Trim(range) ? first : ParseNumber(high);
    if (!first || !last || *last < *first || range.find('x') != std::string_view::npos)
      return Error(Code::kInvalidArgument, "{} is not a number or a rising range", Quoted(range));
    if (*last - *first >= kListedHostsMax - numbers.size()) return TooMany();
    for (uint64_t step = 0; step <= *last - *first; ++step)
      numbers.push_back(fmt::format("{:0{}}", *first + step, std::min(low.size(), kNameBytesMax)));
  }
  return numbers;
}

absl::Status AppendEach(const Texts& endings, Texts& names) {
  if (names.size() * endings.size() > kListedHostsMax) return TooMany();
  Texts longer;
  for (const std::string& name : names) {
    for (const std::string& ending : endings) {
      if (name.size() + ending.size() > kNameBytesMax)
        return Error(Code::kInvalidArgument, "a name is longer than {} bytes", kNameBytesMax);
      longer.push_back(name + ending);
    }
  }
  names = std::move(longer);
  return absl::OkStatus();
}

// Takes one name or pattern, and its comma, off the front of `list`.
absl::StatusOr<Texts> TakePattern(std::string_view& list) {
  Texts names{""};
  while (true) {
    const size_t end = std::min(list.find_first_of(",["), list.size());
    const bool has_ranges = list.substr(end).starts_with('[');
    RETURN_IF_ERROR(AppendEach({std::string(list.substr(0, end))}, names));
    list.remove_prefix(std::min(end + 1, list.size()));
    if (!has_ranges) return names;
    if (list.find(']') == std::string_view::npos)
      return absl::InvalidArgumentError("a bracket is not closed");
    const auto [ranges, rest] = SplitOnce(list, ']');
    ASSIGN_OR_RETURN(const Texts numbers, NumbersIn(ranges));
    RETURN_IF_ERROR(AppendEach(numbers, names));
    list = rest;
  }
}

}  // namespace

absl::StatusOr<Texts> ExpandHostList(std::string_view list) {
  const auto refusal = [&](const absl::Status& cause) {
    return WithContext(Quoted(list) + " is not a list of hosts", cause);
  };
  Texts all;
  for (std::string_view rest = list; !rest.empty();) {
    const absl::StatusOr<Texts> names = TakePattern(rest);
    if (!names.ok()) return refusal(names.status());
    for (const std::string& name : *names) {
      if (!Trim(name).empty()) all.emplace_back(Trim(name));
    }
    if (all.size() > kListedHostsMax) return refusal(TooMany());
  }
  if (all.empty()) return refusal(absl::InvalidArgumentError("it is empty"));
  return all;
}

std::string FormatHostList(const std::set<std::string>& names) {
  constexpr size_t kDigitsMax = 9;
  std::map<std::pair<std::string, size_t /*digits*/>, std::vector<uint64_t>> families;
  for (const std::string& name : names) {
    size_t digits = name.size() - (name.find_last_not_of("0123456789") + 1);
    if (digits > kDigitsMax || digits == name.size()) digits = 0;
    const size_t stem = name.size() - digits;
    families[{name.substr(0, stem), digits}].push_back(ParseNumber(name.substr(stem)).value_or(0));
  }
  std::vector<std::string> parts;
  for (const auto& [family, numbers] : families) {
    const auto& [stem, digits] = family;
    std::vector<std::string> ranges;
    for (size_t first = 0, last = 0; digits > 0 && first < numbers.size(); first = last + 1) {
      for (last = first; last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1;)
        ++last;
      ranges.push_back(fmt::format("{:0{}}", numbers[first], digits));
      if (last > first) ranges.back() += fmt::format("-{:0{}}", numbers[last], digits);
    }
    parts.push_back(numbers.size() > 1 ? fmt::format("{}[{}]", stem, Join(ranges, ","))
                                       : stem + Join(ranges, ""));
  }
  return Join(parts, ",");
}

}  // namespace madrigal::internal
