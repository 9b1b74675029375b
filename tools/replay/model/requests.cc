#include "madrigal/tools/replay/model/requests.h"

namespace madrigal::replay {
namespace {

constexpr size_t kWaitingMax = 50'000;
constexpr size_t kNamesMax = 64;
constexpr size_t kRequestNameBytesMax = 64;

}  // namespace

void Requests::Received(const LogRecord& record, uint64_t channel) {
  ++received_;
  if (waiting_.size() == kWaitingMax) waiting_.erase(waiting_.begin());
  waiting_.emplace(channel, Evidence::Of(record));
}

void Requests::Name(std::string_view name) {
  const std::string key(name.substr(0, kRequestNameBytesMax));
  if (counts_by_name_.size() < kNamesMax || counts_by_name_.contains(key)) ++counts_by_name_[key];
}

void Requests::Answered(uint64_t channel) {
  if (!IsWaiting(channel)) return;
  ++answered_;
  waiting_.erase(waiting_.lower_bound(channel));
}

void Requests::AddFindings(std::vector<LogFinding>& findings) const {
  if (answered_ == received_) return;
  LogFinding finding{Severity::kWarning, "not_answered",
                     Some(received_ - answered_, "request") + " came in and had no answer"};
  for (const auto& [channel, evidence] : waiting_) finding.evidence.push_back(evidence);
  std::ranges::sort(finding.evidence, {}, [](const Evidence& each) { return each.moment.tick; });
  finding.evidence.resize(std::min(finding.evidence.size(), LogFinding::kEvidenceMax));
  findings.push_back(std::move(finding));
}

}  // namespace madrigal::replay
