// The rules that make findings of transactions as they end.
#pragma once

#include "madrigal/tools/replay/model/events.h"
#include "madrigal/tools/replay/model/transaction.h"

namespace madrigal::replay {

class TransactionFindings {
 public:
  explicit TransactionFindings(const Events& events) : events_(events) {}

  void Take(const LoggedTransaction& transaction);
  void AddTo(std::vector<LogFinding>& findings) const;
  // The transactions that the findings name.
  std::vector<LoggedTransaction> Examples() const;

 private:
  // Transactions that went wrong in one way. The summary is "N requests FATE: WHAT THEY WERE".
  struct Group {
    Severity severity;
    std::string_view kind;
    std::string fate;
    std::vector<Evidence> context;
    uint64_t count = 0;
    std::map<std::string, uint64_t> counts_by_what;
    std::vector<LoggedTransaction> examples;
  };

  void Add(const LoggedTransaction& transaction, Group description);
  void AddUnanswered(const LoggedTransaction& transaction);
  void NoteLatency(const LoggedTransaction& transaction);
  std::optional<LogFinding> FindOutliers() const;

  const Events& events_;
  std::vector<Group> groups_;
  // How many latencies have each number of bits, in nanoseconds.
  std::array<uint64_t, 65> latencies_{};
  std::vector<LoggedTransaction> slowest_;
};

}  // namespace madrigal::replay
