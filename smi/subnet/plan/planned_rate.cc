#include "madrigal/smi/subnet/plan/planned_rate.h"

#include <charconv>

#include <absl/strings/ascii.h>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/map/link_limits.h"

namespace madrigal::internal {
namespace {

std::optional<PlannedRate> RateInNumber(std::string_view text) {
  double number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string_view unit(rest, text.data() + text.size());
  const bool is_known_unit = unit.empty() || unit.starts_with('G') || unit.starts_with('M');
  if (error != std::errc() || !(number > 0) || !is_known_unit) return std::nullopt;
  constexpr double kSlowestMbps = 2500;
  const bool is_mbps = unit.starts_with('M') || (unit.empty() && number >= kSlowestMbps);
  return PlannedRate{is_mbps ? number / 1000 : number};
}

}  // namespace

std::optional<PlannedRate> PlannedRate::Parse(std::string_view text) {
  std::string word = absl::AsciiStrToUpper(std::string(text));
  std::erase_if(word, [](char each) { return each == ' ' || each == '-'; });
  if (word.ends_with('.')) word.pop_back();
  const size_t after_width = word.find_first_not_of("0123456789");
  const bool has_width = after_width > 0 && after_width < word.size() && word[after_width] == 'X';
  if (has_width) word[after_width] = 'x';
  if (const std::optional<LinkRate> rate = ParseLinkRate(has_width ? word : "4x" + word))
    return PlannedRate{Gbps(*rate), rate};
  constexpr size_t kSpeedSize = 3;
  const bool has_speed = ParseLinkRate("4x" + word.substr(0, kSpeedSize)).has_value();
  return RateInNumber(std::string_view(word).substr(has_speed ? kSpeedSize : 0));
}

bool PlannedRate::IsMetBy(LinkRate rate) const {
  if (Gbps(rate) != gbps) return Gbps(rate) > gbps;
  // FDR10 has QDR's nominal rate. Otherwise equal rates are as good, as 4xEDR is for 2xHDR.
  return !exact || exact->width != rate.width || !IsSlower(rate, *exact);
}

}  // namespace madrigal::internal
