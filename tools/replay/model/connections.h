// Connections to peers: those that were accepted, and those that timed out.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "madrigal/tools/replay/model/record.h"

namespace madrigal::replay {

class Connections {
 public:
  void Accepted(const LogRecord& record, std::string_view peer);
  // `silence_seconds` is how long the log says that the peer was silent.
  void TimedOut(const LogRecord& record, std::string_view peer,
                std::optional<uint64_t> silence_seconds);

  uint64_t accepted() const { return accepted_; }
  uint64_t timed_out() const { return timed_out_; }
  size_t peer_count() const { return peers_.size(); }
  void AddFindings(std::vector<LogFinding>& findings) const;

 private:
  struct Peer {
    bool timed_out = false;
    bool reconnected = false;
    bool timed_out_again = false;
  };

  Peer& PeerNamed(std::string_view name);

  absl::flat_hash_map<std::string, Peer> peers_;
  Peer unlisted_;  // Stands for all peers past the limit.
  uint64_t accepted_ = 0;
  uint64_t timed_out_ = 0;
  uint64_t shortest_silence_ = UINT64_MAX;
  uint64_t longest_silence_ = 0;
  std::optional<Evidence> first_timeout_;
  std::optional<Evidence> first_reconnection_;
  std::vector<Evidence> repeats_;
};

}  // namespace madrigal::replay
