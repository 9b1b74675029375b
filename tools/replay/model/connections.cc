#include "madrigal/tools/replay/model/connections.h"

#include <fmt/format.h>

namespace madrigal::replay {
namespace {

constexpr size_t kObserversMax = 50'000;
constexpr size_t kPeersMax = 200'000;
constexpr size_t kPeerNameBytesMax = 64;

}  // namespace

Connections::View& Connections::ViewOf(Guid observer) {
  if (views_.size() == kObserversMax && !views_.contains(observer)) return unlisted_view_;
  View& view = views_[observer];
  view.observer = observer;
  return view;
}

Connections::Peer& Connections::PeerNamed(View& view, std::string_view name) {
  const absl::string_view key =
      absl::string_view(name.data(), name.size()).substr(0, kPeerNameBytesMax);
  if (const auto known = view.peers.find(key); known != view.peers.end()) return known->second;
  return peer_total_++ < kPeersMax ? view.peers[key] : unlisted_;
}

const Connections::View& Connections::main_view() const {
  const auto main = std::ranges::max_element(views_, {}, [](const auto& each) {
    return std::pair(each.second.CountOf(&Peer::timed_out), each.second.peers.size());
  });
  return main != views_.end() ? main->second : unlisted_view_;
}

void Connections::Accepted(const LogRecord& record, std::string_view peer, Guid observer) {
  View& view = ViewOf(observer);
  ++view.accepted;
  Peer& state = PeerNamed(view, peer);
  state.reconnected = state.timed_out;
  if (state.reconnected && !view.first_reconnection) view.first_reconnection = Evidence::Of(record);
}

void Connections::TimedOut(const LogRecord& record, std::string_view peer,
                           std::optional<uint64_t> silence_seconds, Guid observer) {
  View& view = ViewOf(observer);
  ++view.timed_out;
  Peer& state = PeerNamed(view, peer);
  if (state.reconnected && !std::exchange(state.timed_out_again, true) &&
      view.repeats.size() + 2 < LogFinding::kEvidenceMax)
    view.repeats.push_back(Evidence::Of(record));
  state.timed_out = true;
  if (!view.first_timeout) view.first_timeout = Evidence::Of(record);
  view.shortest_silence = std::min(view.shortest_silence, silence_seconds.value_or(UINT64_MAX));
  view.longest_silence = std::max(view.longest_silence, silence_seconds.value_or(0));
}

uint64_t Connections::View::CountOf(bool Peer::* state) const {
  return static_cast<uint64_t>(
      std::ranges::count_if(peers, [&](const auto& each) { return each.second.*state; }));
}

std::string Connections::View::Summary() const {
  const uint64_t silent = CountOf(&Peer::timed_out);
  const uint64_t reconnected = CountOf(&Peer::reconnected);
  const uint64_t again = CountOf(&Peer::timed_out_again);
  std::string summary = silent == peers.size() && silent > 1
                            ? "All " + Some(silent, "peer")
                            : fmt::format("{} of {}", Grouped(silent), Some(peers.size(), "peer"));
  summary += " timed out";
  if (shortest_silence == longest_silence) summary += fmt::format(" (after {} s)", longest_silence);
  if (shortest_silence < longest_silence)
    summary += fmt::format(" (after {} to {} s)", shortest_silence, longest_silence);
  summary +=
      fmt::format(", {} reconnected", reconnected == 0                      ? "none"
                                      : reconnected == silent && silent > 1 ? "all"
                                                                            : Grouped(reconnected));
  if (again > 0) summary += fmt::format(", and {} timed out again", Grouped(again));
  return summary;
}

std::string Connections::AsSeen() const {
  return views_.size() > 1 ? ", as seen on " + madrigal::ToString(main_view().observer) : "";
}

void Connections::AddFindings(std::vector<LogFinding>& findings) const {
  const View& view = main_view();
  if (!view.first_timeout) return;
  LogFinding finding{
      Severity::kError, "connection_timeouts", view.Summary() + AsSeen(), {*view.first_timeout}};
  const auto others = static_cast<uint64_t>(
      std::ranges::count_if(views_, [](const auto& each) { return each.second.timed_out > 0; }) -
      1);
  if (others > 0)
    finding.summary += fmt::format("; {} had timeouts too", Some(others, "other adapter"));
  if (view.first_reconnection) finding.evidence.push_back(*view.first_reconnection);
  finding.evidence.insert(finding.evidence.end(), view.repeats.begin(), view.repeats.end());
  findings.push_back(std::move(finding));
}

}  // namespace madrigal::replay
