#include "madrigal/smi/subnet/formats/link_words.h"

#include "madrigal/al/base/scanner.h"
#include "madrigal/al/base/status.h"

namespace madrigal::internal {
namespace {

// The value of the first entry with which `text` begins.
template <typename Value, size_t kCount>
std::optional<Value> ByStart(std::string_view text,
                             const std::pair<std::string_view, Value> (&starts)[kCount]) {
  for (const auto& [start, value] : starts) {
    if (EqualsIgnoringCase(text.substr(0, start.size()), start)) return value;
  }
  return std::nullopt;
}

}  // namespace

std::optional<LinkWidth> ParseWidth(std::string_view word) {
  const std::optional<LinkRate> rate = ParseLinkRate(std::string(word) + "SDR");
  return rate ? std::optional(rate->width) : std::nullopt;
}

std::optional<LinkSpeed> ParseLaneSpeed(std::string_view text) {
  // Some tools give the signalling rate, and some the data rate.
  constexpr std::pair<uint64_t, LinkSpeed> kWholeGbps[] = {
      {2, LinkSpeed::kSdr},   {5, LinkSpeed::kDdr},   {10, LinkSpeed::kQdr}, {14, LinkSpeed::kFdr},
      {25, LinkSpeed::kEdr},  {50, LinkSpeed::kHdr},  {53, LinkSpeed::kHdr}, {100, LinkSpeed::kNdr},
      {106, LinkSpeed::kNdr}, {200, LinkSpeed::kXdr}, {212, LinkSpeed::kXdr}};
  if (Has(text, "FDR10")) return LinkSpeed::kFdr10;
  const uint64_t whole = Scanner(text).Blanks().Decimal();
  for (const auto& [gbps, speed] : kWholeGbps) {
    if (gbps == whole) return speed;
  }
  return std::nullopt;
}

std::optional<LinkRate> ReadLinkRate(std::string_view width, std::string_view speed,
                                     ParserState& parser) {
  const std::optional<LinkWidth> lanes = ParseWidth(width);
  const std::optional<LinkSpeed> lane_speed = ParseLaneSpeed(speed);
  if (lanes && lane_speed) return LinkRate{*lanes, *lane_speed};
  parser.Warn("this link has no width and speed that can be read");
  return std::nullopt;
}

absl::StatusOr<PortState> ParsePortState(std::string_view word) {
  constexpr std::pair<std::string_view, PortState> kStarts[] = {{"ACT", PortState::kActive},
                                                                {"ARM", PortState::kArmed},
                                                                {"INI", PortState::kInit},
                                                                {"DOWN", PortState::kDown},
                                                                {"DWN", PortState::kDown}};
  if (const std::optional<PortState> state = ByStart(word, kStarts)) return *state;
  return Error(Code::kInvalidArgument, "{} is not the state of a port", Quoted(word));
}

std::optional<PhysicalState> ParsePhysicalState(std::string_view text) {
  constexpr std::pair<std::string_view, PhysicalState> kStarts[] = {
      {"LinkErr", PhysicalState::kErrorRecovery}, {"LINK", PhysicalState::kLinkUp},
      {"POLL", PhysicalState::kPolling},          {"DISABLE", PhysicalState::kDisabled},
      {"SLEEP", PhysicalState::kSleep},           {"PortConfig", PhysicalState::kTraining}};
  return ByStart(text, kStarts);
}

}  // namespace madrigal::internal
