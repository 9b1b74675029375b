// Makes connections of the connection manager's MADs (IBA 12.6).
#pragma once

#include <map>

#include "madrigal/tools/replay/model/model.h"

namespace madrigal::replay {

class CmTracker {
 public:
  explicit CmTracker(Model& model) : model_(model) {}

  // `record.packet` is a MAD of the connection manager's class.
  void Take(const LogRecord& record, bool was_sent);
  // From now on it only counts. The log may then have each MAD twice, as sent and as received.
  void LeaveFindingsToOthers() { only_counts_ = true; }
  void Finish();

 private:
  // The end that has asked, and its communication ID.
  using Key = std::pair<std::string, uint32_t>;
  struct Connection {
    std::string service;
    Place listener;
    Evidence request;
    uint64_t tries = 1;
    bool is_answered = false;
    bool is_accepted = false;
    bool is_established = false;
  };
  using Connections = std::map<Key, Connection>;

  // Returns whether the sender's latest message for that ID was the same.
  bool IsRepeat(const WirePacket& packet);
  void TakeRequest(const LogRecord& record, const Key& key);
  void TakeReject(const LogRecord& record, Connections::iterator connection);
  void Abandon(Connections::iterator connection);

  Model& model_;
  bool only_counts_ = false;
  Connections connections_;
  std::map<std::pair<Key, uint32_t /*the peer's ID*/>, AttributeId> latest_messages_;
  uint64_t requested_ = 0;
  uint64_t established_ = 0;
  uint64_t rejected_ = 0;
  uint64_t unanswered_ = 0;
  uint64_t disconnected_ = 0;
};

}  // namespace madrigal::replay
