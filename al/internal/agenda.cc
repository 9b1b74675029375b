#include "madrigal/al/internal/agenda.h"

namespace madrigal::internal {

void Agenda::Add(Task& task, Instant deadline) {
  task.Cancel();
  task.agenda_ = this;
  task.deadline_ = deadline;
  task.sequence_ = next_sequence_++;
  if (task.kind_ == Task::Kind::kForeground) ++foreground_count_;
  if (List<Task>* list = BestList(deadline)) {
    list->PushBack(task);
  } else {
    overflow_.insert(&task);
  }
}

void Agenda::Remove(Task& task) {
  if (task.linked()) {
    task.Unlink();
  } else {
    overflow_.erase(&task);
  }
  task.agenda_ = nullptr;
  if (task.kind_ == Task::Kind::kForeground) --foreground_count_;
}

Task* Agenda::PopDue(Instant now) {
  Task* task = Earliest();
  if (task == nullptr || task->deadline_ > now) return nullptr;
  Remove(*task);
  return task;
}

std::optional<Instant> Agenda::NextDeadline() const {
  const Task* task = Earliest();
  return task != nullptr ? std::optional(task->deadline_) : std::nullopt;
}

// The tightest fit leaves the other lists free for shorter timers.
List<Task>* Agenda::BestList(Instant deadline) {
  List<Task>* tightest = nullptr;
  List<Task>* empty = nullptr;
  for (List<Task>& list : std::span(lists_).first(lists_used_)) {
    if (list.empty()) {
      empty = &list;
    } else if (list.back().deadline_ <= deadline &&
               (tightest == nullptr || list.back().deadline_ > tightest->back().deadline_)) {
      tightest = &list;
    }
  }
  if (tightest != nullptr) return tightest;
  if (empty != nullptr) return empty;
  return lists_used_ < lists_.size() ? &lists_[lists_used_++] : nullptr;
}

Task* Agenda::Earliest() const {
  Task* earliest = overflow_.empty() ? nullptr : *overflow_.begin();
  for (const List<Task>& list : std::span(lists_).first(lists_used_)) {
    if (!list.empty() && (earliest == nullptr || Earlier()(&list.front(), earliest))) {
      earliest = &list.front();
    }
  }
  return earliest;
}

}  // namespace madrigal::internal
