#include "madrigal/tools/replay/model/transactions.h"

namespace madrigal::replay {
namespace {

constexpr size_t kPendingMax = 50'000;
constexpr size_t kTextBytesMax = 300;
constexpr Duration kLongSilence = std::chrono::seconds(1);

}  // namespace

LoggedTransaction& Transactions::Begin(const Key& key, const LogRecord& record, std::string what,
                                       std::string target) {
  if (numbers_.contains(key)) Abandon(key, record.moment);
  if (pending_.size() == kPendingMax) Abandon(Key(pending_.begin()->second.first), record.moment);
  numbers_[key] = ++last_number_;
  what.resize(std::min(what.size(), kTextBytesMax));
  LoggedTransaction transaction{.number = last_number_,
                                .tid = record.tid.value_or(key.second),
                                .what = std::move(what),
                                .target = std::move(target),
                                .began = record.moment,
                                .last_try = record.moment};
  return pending_.try_emplace(pending_.end(), last_number_, key, std::move(transaction))
      ->second.second;
}

LoggedTransaction* Transactions::Find(const Key& key) {
  const auto number = numbers_.find(key);
  return number != numbers_.end() ? &pending_.at(number->second).second : nullptr;
}

void Transactions::Retry(const Key& key, const LogRecord& record) {
  LoggedTransaction* const transaction = Find(key);
  if (transaction == nullptr) return;
  ++counts_.retries;
  ++transaction->tries;
  transaction->last_try = record.moment;
  transaction->latency.reset();
}

void Transactions::ChangeKey(const Key& key, const Key& new_key) {
  if (!numbers_.contains(key) || numbers_.contains(new_key)) return;
  const uint64_t number = numbers_.extract(key).mapped();
  numbers_[new_key] = number;
  pending_.at(number).first = new_key;
}

void Transactions::End(const Key& key, const LogRecord& record, Outcome outcome) {
  const auto number = numbers_.extract(key);
  if (!number) return;
  LoggedTransaction transaction = std::move(pending_.extract(number.mapped()).mapped().second);
  ++ended_;
  transaction.outcome = outcome;
  transaction.ended = record.moment;
  if (transaction.answered() && !transaction.latency)
    transaction.latency = Between(transaction.last_try, record.moment);
  if (transaction.answered()) ++counts_.matched;
  if (outcome == Outcome::kTimedOut) ++counts_.timed_out;
  if (outcome == Outcome::kFailed) ++counts_.failed;
  if (outcome == Outcome::kPending) ++counts_.pending;
  findings_.Take(transaction);
  on_end_(transaction);
  if (kept_.size() < kKeptMax) kept_.push_back(std::move(transaction));
}

void Transactions::Discard(const Key& key) {
  if (const auto number = numbers_.extract(key)) pending_.erase(number.mapped());
}

void Transactions::Abandon(const Key& key, const Moment& now) {
  const LoggedTransaction& transaction = *Find(key);
  const bool given_up = silence_is_timeout_ && (transaction.tries > 1 ||
                                                Between(transaction.last_try, now) >= kLongSilence);
  End(key, {.moment = given_up ? transaction.last_try : now},
      given_up ? Outcome::kTimedOut : Outcome::kPending);
}

void Transactions::EndAll(const Moment& last) {
  while (!pending_.empty()) Abandon(Key(pending_.begin()->second.first), last);
}

std::vector<LoggedTransaction> Transactions::Kept() const {
  std::vector<LoggedTransaction> kept = findings_.Examples();
  kept.insert(kept.end(), kept_.begin(), kept_.end());
  std::ranges::sort(kept, {}, &LoggedTransaction::number);
  kept.erase(std::ranges::unique(kept, {}, &LoggedTransaction::number).begin(), kept.end());
  return kept;
}

}  // namespace madrigal::replay
