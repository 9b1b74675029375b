// Connections to peers: those that were accepted, and those that timed out.
#pragma once

#include <map>

#include <absl/container/flat_hash_map.h>

#include "madrigal/tools/replay/model/record.h"

namespace madrigal::replay {

// A trace of an embedded fabric has both ends of each connection. So the figures are those of one
// observer: the adapter with the most peers that timed out, or else with the most peers.
class Connections {
 public:
  void Accepted(const LogRecord& record, std::string_view peer, Guid observer = {});
  // `silence_seconds` is how long the log says that the peer was silent.
  void TimedOut(const LogRecord& record, std::string_view peer,
                std::optional<uint64_t> silence_seconds, Guid observer = {});

  uint64_t accepted() const { return main_view().accepted; }
  uint64_t timed_out() const { return main_view().timed_out; }
  size_t peer_count() const { return main_view().peers.size(); }
  // ", as seen on 0x0002c90300100002", or nothing if there is only one observer.
  std::string AsSeen() const;
  void AddFindings(std::vector<LogFinding>& findings) const;

 private:
  struct Peer {
    bool timed_out = false;
    bool reconnected = false;
    bool timed_out_again = false;
  };

  struct View {
    uint64_t CountOf(bool Peer::* state) const;
    std::string Summary() const;

    Guid observer{};
    absl::flat_hash_map<std::string, Peer> peers;
    uint64_t accepted = 0;
    uint64_t timed_out = 0;
    uint64_t shortest_silence = UINT64_MAX;
    uint64_t longest_silence = 0;
    std::optional<Evidence> first_timeout;
    std::optional<Evidence> first_reconnection;
    std::vector<Evidence> repeats;
  };

  View& ViewOf(Guid observer);
  Peer& PeerNamed(View& view, std::string_view name);
  const View& main_view() const;

  std::map<Guid, View> views_;
  size_t peer_total_ = 0;
  // These stand for all past the limit.
  View unlisted_view_;
  Peer unlisted_;
};

}  // namespace madrigal::replay
