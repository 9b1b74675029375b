#include "madrigal/tools/replay/model/events.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "madrigal/al/base/text.h"

namespace madrigal::replay {
namespace {

using namespace std::chrono_literals;

constexpr Duration kShortlyBefore = 5s;
constexpr Duration kSameChange = 100ms;
constexpr size_t kLatestChangesMax = 64;
constexpr size_t kProblemsMax = 200;
constexpr size_t kSummaryBytesMax = 200;

// The text without the words that hold a digit.
std::string PatternOf(std::string_view text) {
  std::string pattern;
  for (const std::string_view word : internal::Words(text)) {
    if (std::ranges::none_of(word, absl::ascii_isdigit)) pattern.append(word).push_back(' ');
  }
  return pattern;
}

}  // namespace

void Events::Keep(Event event) {
  ++count_;
  if (kept_.size() < kKeptMax) kept_.push_back(std::move(event));
}

void Events::NoteChange(const LogRecord& record, std::string name) {
  name.resize(std::min(name.size(), kSummaryBytesMax));
  // Each layer that passes a change on may log it.
  const auto is_same = [&](const Event& other) {
    return other.name == name && record.moment.time &&
           std::chrono::abs(Between(other.evidence.moment, record.moment)) <= kSameChange;
  };
  if (std::ranges::any_of(latest_changes_, is_same)) return;
  const Event event{std::move(name), Evidence::Of(record), /*is_change=*/true};
  ++change_count_;
  if (first_changes_.size() < LogFinding::kEvidenceMax) first_changes_.push_back(event);
  if (latest_changes_.size() == kLatestChangesMax) latest_changes_.pop_front();
  latest_changes_.push_back(event);
  Keep(event);
}

void Events::NoteProblem(const LogRecord& record, Severity severity, std::string_view summary,
                         std::string_view kind) {
  summary = summary.substr(0, kSummaryBytesMax);
  std::string pattern = PatternOf(summary);
  if (problems_.size() >= kProblemsMax && !problem_by_pattern_.contains(pattern))
    pattern = summary = "Other problems";
  const auto [entry, is_new] =
      problem_by_pattern_.try_emplace(std::move(pattern), problems_.size());
  if (is_new) problems_.push_back({0, {severity, kind, std::string(summary)}});
  Problem& problem = problems_[entry->second];
  if (problem.count++ < LogFinding::kEvidenceMax)
    problem.finding.evidence.push_back(Evidence::Of(record));
  Keep({std::string(ToString(severity)), Evidence::Of(record), false, severity});
}

std::vector<Event> Events::ChangesAround(const Moment& start, const Moment& end) const {
  std::vector<Event> changes;
  for (const Event& change : latest_changes_) {
    const Duration before = Between(change.evidence.moment, start);
    if (start.time && before <= kShortlyBefore &&
        Between(end, change.evidence.moment) <= kShortlyBefore &&
        (before >= 0s || change.evidence.moment.tick > start.tick))
      changes.push_back(change);
  }
  return changes;
}

void Events::AddFindings(std::vector<LogFinding>& findings) const {
  for (const Problem& problem : problems_) {
    findings.push_back(problem.finding);
    if (problem.count > 1)
      findings.back().summary += fmt::format(" ({} like this)", Grouped(problem.count));
  }
  if (change_count_ == 0) return;
  LogFinding finding{Severity::kNote, "port_or_manager_change"};
  std::vector<std::string> names;
  for (const Event& change : first_changes_) {
    names.push_back(change.name);
    finding.evidence.push_back(change.evidence);
  }
  if (change_count_ > names.size()) names.emplace_back("...");
  finding.summary = fmt::format("{} of a port or its manager: {}", Some(change_count_, "change"),
                                internal::Join(names, ", "));
  findings.push_back(std::move(finding));
}

}  // namespace madrigal::replay
