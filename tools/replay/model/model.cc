#include "madrigal/tools/replay/model/model.h"

#include "madrigal/al/base/status.h"

namespace madrigal::replay {
namespace {

using namespace std::chrono_literals;

// Keeps the records of one instant apart on a timeline.
constexpr Duration kTickMin = 100ns;
// A damaged file may hold any time, and no difference of two may overflow.
constexpr Duration kTimeMax = Duration::max() / 2;

}  // namespace

LogRecord& Model::Begin(const Position& position, std::optional<Time> time, const Thread& thread,
                        LogRecord::Kind kind, std::string_view function, std::string_view text) {
  if (time) time->since_epoch = std::clamp(time->since_epoch, Duration::zero(), kTimeMax);
  const Duration tick = time ? std::max(time->since_epoch, record_.moment.tick + kTickMin)
                             : record_.moment.tick + 1us;
  record_ = {{position, time, tick, thread}, kind, function, text};
  if (record_count_++ == 0 || (time && !first_.time)) first_ = record_.moment;
  if (kind == LogRecord::Kind::kEntry) calls.Enter(record_);
  if (kind == LogRecord::Kind::kExit)
    calls.Exit(record_, [this](const Calls::Frame& frame) { OnCall(frame); });
  return record_;
}

void Model::End() {
  if (sinks_.empty() || !filter_.Passes(record_, first_)) return;
  for (Sink* sink : sinks_) sink->OnRecord(record_, calls.StackOf(record_.moment.thread));
}

void Model::OnCall(const Calls::Frame& frame) const {
  if (sinks_.empty() || filter_.names_a_subject() || !filter_.Passes(frame.entry, first_)) return;
  for (Sink* sink : sinks_) sink->OnCall(frame, last());
}

void Model::OnTransaction(const LoggedTransaction& transaction) const {
  if (!filter_.Passes(transaction, first_)) return;
  for (Sink* sink : sinks_) sink->OnTransaction(transaction);
}

void Model::NoteDamaged(const Position& position, std::string_view text, uint64_t count) {
  damaged_count_ += count;
  for (Sink* sink : sinks_) sink->OnSkipped(position, text, /*damaged=*/true);
}

void Model::NoteStray(const Position& position, std::string_view text) {
  ++stray_count_;
  for (Sink* sink : sinks_) sink->OnSkipped(position, text, /*damaged=*/false);
}

void Model::SetFact(std::string_view key, std::string_view label, std::string_view value) {
  constexpr size_t kValueBytesMax = 400;
  const auto known = std::ranges::find(facts_, key, &Fact::key);
  (known != facts_.end() ? *known : facts_.emplace_back(Fact{key, label})).value =
      value.substr(0, kValueBytesMax);
}

absl::Status Model::CheckSinks() const {
  for (const Sink* sink : sinks_) RETURN_IF_ERROR(sink->status());
  return absl::OkStatus();
}

void Model::Finish() {
  calls.EndAll([this](const Calls::Frame& frame) { OnCall(frame); });
  transactions.EndAll(last());
  transactions.AddFindings(findings_);
  connections.AddFindings(findings_);
  requests.AddFindings(findings_);
  objects.AddFindings(last(), end, findings_);
  events.AddFindings(findings_);
  std::ranges::stable_sort(findings_, {}, &LogFinding::severity);
}

}  // namespace madrigal::replay
