#include "madrigal/al/verbs/work_log.h"

#include "madrigal/al/base/status.h"

namespace madrigal::internal {
namespace {

// Programs meet it at full speed, so it is made only once.
const absl::Status& QueueIsFull() {
  static const auto* const status = new absl::Status(
      Code::kResourceExhausted, "the queue is full; take completions of its requests first");
  return *status;
}

}  // namespace

WorkLog::WorkLog(uint32_t depth, Order order)
    : marks_(order == Order::kAny ? depth : 1), entries_(depth) {
  for (size_t index = 0; index < depth; ++index)
    entries_[index].mark = &marks_[index % marks_.size()];
  QueueIsFull().IgnoreError();
}

absl::Status WorkLog::FullError() { return QueueIsFull(); }

absl::Status WorkLog::RefusalOf(int error_number) {
  if (error_number != EINVAL && error_number != ENOMEM)
    return SystemError(error_number, "cannot post the request");
  return absl::InvalidArgumentError(
      "the request has more pieces or inline bytes than the queue was created for");
}

WorkEntry* WorkLog::NextFree() {
  for (size_t tries = std::min(marks_.size(), entries_.size()); tries > 0; --tries) {
    if (entries_[next_].is_free()) return &entries_[next_];
    if (marks_.size() > 1) next_ = (next_ + 1) % entries_.size();
  }
  return nullptr;
}

void WorkLog::SetClosed(const absl::Status& cause) {
  const std::scoped_lock lock(mutex_);
  closed_because_ = cause;
}

// An unsignaled request may have succeeded long ago.
std::vector<WorkCompletion> WorkLog::Flush(uint32_t qp_number) {
  const std::scoped_lock lock(mutex_);
  std::vector<WorkCompletion> owed;
  for (size_t step = 0; step < entries_.size(); ++step) {
    const WorkEntry& entry = entries_[(next_ + step) % entries_.size()];
    if (entry.is_free()) continue;
    if (entry.signaled) owed.push_back({entry.id, WorkStatus::kFlushed, entry.kind, qp_number});
    entry.Free();
  }
  return owed;
}

}  // namespace madrigal::internal
