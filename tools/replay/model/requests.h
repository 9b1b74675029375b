// Requests that the log's program received, and whether it answered them.
#pragma once

#include <map>

#include "madrigal/tools/replay/model/record.h"

namespace madrigal::replay {

class Requests {
 public:
  // `channel` is the key that Answered() will be called with.
  void Received(const LogRecord& record, uint64_t channel);
  // Names the latest request, for the summary.
  void Name(std::string_view name);
  // Marks the oldest request on `channel` as answered.
  void Answered(uint64_t channel);
  bool IsWaiting(uint64_t channel) const { return waiting_.contains(channel); }

  uint64_t received() const { return received_; }
  uint64_t answered() const { return answered_; }
  const std::map<std::string, uint64_t>& counts_by_name() const { return counts_by_name_; }
  void AddFindings(std::vector<LogFinding>& findings) const;

 private:
  uint64_t received_ = 0;
  uint64_t answered_ = 0;
  std::map<std::string, uint64_t> counts_by_name_;
  std::multimap<uint64_t, Evidence> waiting_;
};

}  // namespace madrigal::replay
