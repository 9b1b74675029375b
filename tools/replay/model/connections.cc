#include "madrigal/tools/replay/model/connections.h"

#include <fmt/format.h>

namespace madrigal::replay {
namespace {

constexpr size_t kPeersMax = 200'000;
constexpr size_t kPeerNameBytesMax = 64;

}  // namespace

Connections::Peer& Connections::PeerNamed(std::string_view name) {
  const absl::string_view key =
      absl::string_view(name.data(), name.size()).substr(0, kPeerNameBytesMax);
  return peers_.size() < kPeersMax || peers_.contains(key) ? peers_[key] : unlisted_;
}

void Connections::Accepted(const LogRecord& record, std::string_view peer) {
  ++accepted_;
  Peer& state = PeerNamed(peer);
  state.reconnected = state.timed_out;
  if (state.reconnected && !first_reconnection_) first_reconnection_ = Evidence::Of(record);
}

void Connections::TimedOut(const LogRecord& record, std::string_view peer,
                           std::optional<uint64_t> silence_seconds) {
  ++timed_out_;
  Peer& state = PeerNamed(peer);
  if (state.reconnected && !std::exchange(state.timed_out_again, true) &&
      repeats_.size() + 2 < LogFinding::kEvidenceMax)
    repeats_.push_back(Evidence::Of(record));
  state.timed_out = true;
  if (!first_timeout_) first_timeout_ = Evidence::Of(record);
  shortest_silence_ = std::min(shortest_silence_, silence_seconds.value_or(UINT64_MAX));
  longest_silence_ = std::max(longest_silence_, silence_seconds.value_or(0));
}

void Connections::AddFindings(std::vector<LogFinding>& findings) const {
  if (!first_timeout_) return;
  const auto count = [&](bool Peer::* state) {
    return static_cast<uint64_t>(
        std::ranges::count_if(peers_, [&](const auto& each) { return each.second.*state; }));
  };
  const uint64_t timed_out = count(&Peer::timed_out);
  const uint64_t reconnected = count(&Peer::reconnected);
  const uint64_t again = count(&Peer::timed_out_again);
  std::string summary =
      timed_out == peers_.size() && timed_out > 1
          ? "All " + Some(timed_out, "peer")
          : fmt::format("{} of {}", Grouped(timed_out), Some(peers_.size(), "peer"));
  summary += " timed out";
  if (shortest_silence_ == longest_silence_)
    summary += fmt::format(" (after {} s)", longest_silence_);
  if (shortest_silence_ < longest_silence_)
    summary += fmt::format(" (after {} to {} s)", shortest_silence_, longest_silence_);
  summary += fmt::format(", {} reconnected", reconnected == 0 ? "none"
                                             : reconnected == timed_out && timed_out > 1
                                                 ? "all"
                                                 : Grouped(reconnected));
  if (again > 0) summary += fmt::format(", and {} timed out again", Grouped(again));
  LogFinding finding{
      Severity::kError, "connection_timeouts", std::move(summary), {*first_timeout_}};
  if (first_reconnection_) finding.evidence.push_back(*first_reconnection_);
  finding.evidence.insert(finding.evidence.end(), repeats_.begin(), repeats_.end());
  findings.push_back(std::move(finding));
}

}  // namespace madrigal::replay
