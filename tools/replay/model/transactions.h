// Requests that were sent, by TID, and what came of them.
#pragma once

#include <functional>

#include <absl/container/flat_hash_map.h>

#include "madrigal/tools/replay/model/transaction_findings.h"

namespace madrigal::replay {

struct MadCounts {
  uint64_t sent = 0;
  uint64_t expect_no_answer = 0;  // Of those sent: responses, RMPP's packets and the like.
  uint64_t retries = 0;
  uint64_t matched = 0;
  uint64_t timed_out = 0;
  uint64_t failed = 0;
  uint64_t pending = 0;  // At the end.
};

class Transactions {
 public:
  using Key = std::pair<uint64_t /*whoever asks*/, uint64_t /*TID*/>;
  using Outcome = LoggedTransaction::Outcome;
  static constexpr size_t kKeptMax = 2000;

  Transactions(const Events& events, std::function<void(const LoggedTransaction&)> on_end)
      : findings_(events), on_end_(std::move(on_end)) {}

  // Readers count the sends, since only they know which are requests.
  MadCounts& counts() { return counts_; }
  const MadCounts& counts() const { return counts_; }

  // A returned transaction is valid until the next call that begins or ends a transaction.
  LoggedTransaction& Begin(const Key& key, const LogRecord& record, std::string what,
                           std::string target);
  LoggedTransaction* Find(const Key& key);
  void Retry(const Key& key, const LogRecord& record);
  void ChangeKey(const Key& key, const Key& new_key);
  void End(const Key& key, const LogRecord& record, Outcome outcome);
  // Forgets a send that has turned out to be no request.
  void Discard(const Key& key);

  // A capture records no timeouts, so a long silence counts as a timeout.
  void set_silence_is_timeout() { silence_is_timeout_ = true; }
  void EndAll(const Moment& last);

  uint64_t count() const { return ended_; }
  // The first transactions, and those that a finding names, by number.
  std::vector<LoggedTransaction> Kept() const;
  void AddFindings(std::vector<LogFinding>& findings) const { findings_.AddTo(findings); }

 private:
  void Abandon(const Key& key, const Moment& now);

  MadCounts counts_;
  TransactionFindings findings_;
  const std::function<void(const LoggedTransaction&)> on_end_;
  bool silence_is_timeout_ = false;
  uint64_t last_number_ = 0;
  uint64_t ended_ = 0;
  absl::flat_hash_map<Key, uint64_t> numbers_;
  std::map<uint64_t, std::pair<Key, LoggedTransaction>> pending_;
  std::vector<LoggedTransaction> kept_;
};

}  // namespace madrigal::replay
