#include "madrigal/tools/replay/model/transaction_findings.h"

#include <bit>
#include <numeric>

#include <fmt/format.h>

#include "madrigal/al/base/text.h"

namespace madrigal::replay {
namespace {

using namespace std::chrono_literals;
using Outcome = LoggedTransaction::Outcome;

// Beyond this many groups, groups of one kind are no longer told apart.
constexpr size_t kGroupsMax = 40;
constexpr size_t kExamplesMax = 5;
constexpr size_t kWhatsMax = 4;
constexpr size_t kContextMax = LogFinding::kEvidenceMax - kExamplesMax;

// An outlier takes at least kSlow, and kSlowFactor times the median of kSamplesMin responses or
// more.
constexpr Duration kSlow = 100ms;
constexpr int kSlowFactor = 10;
constexpr uint64_t kSamplesMin = 10;

Evidence EvidenceOf(const LoggedTransaction& transaction) {
  return {transaction.began, Describe(transaction), transaction.number};
}

std::string ListWhats(const std::map<std::string, uint64_t>& counts, uint64_t total) {
  std::vector<std::pair<std::string, uint64_t>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& each) { return each.second; });
  std::vector<std::string> parts;
  parts.reserve(sorted.size() + 1);
  for (const auto& [what, count] : sorted) {
    parts.push_back(total == 1 && parts.empty() ? what
                                                : fmt::format("{} x {}", Grouped(count), what));
    total -= count;
  }
  if (total > 0) parts.push_back(Some(total, "other"));
  return internal::Join(parts, ", ");
}

// A stock tool keeps its own clock, and may leave the daemon before the daemon's timer says so.
bool WasAbandoned(const LoggedTransaction& transaction) {
  return transaction.outcome == Outcome::kPending && !transaction.latency &&
         transaction.known_losses >= transaction.tries;
}

}  // namespace

void TransactionFindings::Take(const LoggedTransaction& transaction) {
  if (transaction.outcome == Outcome::kTimedOut || WasAbandoned(transaction))
    return AddUnanswered(transaction);
  if (transaction.outcome == Outcome::kFailed)
    return Add(transaction, {Severity::kError, "failed", "failed (" + transaction.cause + ")"});
  if (transaction.outcome == Outcome::kPending)
    return Add(transaction, {Severity::kNote, "pending", "had no response yet where the log ends"});
  if (!transaction.answered()) return;
  if (transaction.outcome == Outcome::kRefused)
    Add(transaction, {Severity::kWarning, "error_status", "got " + transaction.cause});
  if (transaction.tries > 1 || transaction.repeated_segments > 0 || transaction.known_losses > 0)
    Add(transaction, {Severity::kWarning, "retries", "got through only after a retry"});
  NoteLatency(transaction);
}

void TransactionFindings::AddUnanswered(const LoggedTransaction& transaction) {
  Group group{Severity::kError, "unanswered", "got no response"};
  const std::vector<Event> changes = events_.ChangesAround(transaction.began, transaction.last_try);
  if (!changes.empty()) {
    const Moment& moment = changes[0].evidence.moment;
    group.fate +=
        fmt::format(" {} the {} at {}", moment.tick <= transaction.began.tick ? "after" : "and met",
                    changes[0].name, TimeOf(moment));
  } else if (!transaction.target.empty()) {
    group.fate += " from " + transaction.target;
  }
  for (const Event& change : changes) {
    const bool explains =
        group.context.empty() || change.evidence.moment.tick <= transaction.began.tick;
    if (explains && group.context.size() < kContextMax)
      group.context.push_back({change.evidence.moment, change.name + ": " + change.evidence.text});
  }
  Add(transaction, std::move(group));
}

void TransactionFindings::Add(const LoggedTransaction& transaction, Group description) {
  const auto find = [&] { return std::ranges::find(groups_, description.fate, &Group::fate); };
  if (find() == groups_.end() && groups_.size() >= kGroupsMax)
    description = {description.severity, description.kind,
                   fmt::format("more of the kind '{}'", description.kind)};
  Group& group = find() != groups_.end() ? *find() : groups_.emplace_back(std::move(description));
  ++group.count;
  if (group.counts_by_what.size() < kWhatsMax || group.counts_by_what.contains(transaction.what))
    ++group.counts_by_what[transaction.what];
  if (group.examples.size() < kExamplesMax) group.examples.push_back(transaction);
}

void TransactionFindings::NoteLatency(const LoggedTransaction& transaction) {
  const Duration latency = std::max(*transaction.latency, Duration::zero());
  ++latencies_[std::bit_width(static_cast<uint64_t>(latency.count()))];
  // A request that lost a packet is reported under retries, not under latency.
  if (latency < kSlow || transaction.known_losses > 0) return;
  slowest_.insert(std::ranges::upper_bound(slowest_, transaction.latency, std::greater(),
                                           &LoggedTransaction::latency),
                  transaction);
  if (slowest_.size() > kExamplesMax) slowest_.pop_back();
}

std::optional<LogFinding> TransactionFindings::FindOutliers() const {
  const uint64_t total = std::accumulate(latencies_.begin(), latencies_.end(), uint64_t{0});
  size_t bits = 0;
  for (uint64_t seen = latencies_[0]; 2 * seen < total; seen += latencies_[bits]) ++bits;
  const Duration half_within =
      std::max<Duration>(Duration(int64_t{1} << std::min<size_t>(bits, 58)), 1ms);
  LogFinding finding{Severity::kWarning, "latency"};
  for (const LoggedTransaction& transaction : slowest_) {
    if (*transaction.latency >= kSlowFactor * half_within)
      finding.evidence.push_back(EvidenceOf(transaction));
  }
  if (total < kSamplesMin || finding.evidence.empty()) return std::nullopt;
  finding.summary = fmt::format("The slowest response took {}, where half of all came within {}",
                                ToText(*slowest_[0].latency), ToText(half_within));
  return finding;
}

void TransactionFindings::AddTo(std::vector<LogFinding>& findings) const {
  for (const Group& group : groups_) {
    LogFinding finding{group.severity, group.kind,
                       fmt::format("{} {}: {}", Some(group.count, "request"), group.fate,
                                   ListWhats(group.counts_by_what, group.count)),
                       group.context};
    std::ranges::transform(group.examples, std::back_inserter(finding.evidence), EvidenceOf);
    findings.push_back(std::move(finding));
  }
  if (std::optional<LogFinding> outliers = FindOutliers()) findings.push_back(*std::move(outliers));
}

std::vector<LoggedTransaction> TransactionFindings::Examples() const {
  std::vector<LoggedTransaction> examples = slowest_;
  for (const Group& group : groups_)
    examples.insert(examples.end(), group.examples.begin(), group.examples.end());
  return examples;
}

}  // namespace madrigal::replay
