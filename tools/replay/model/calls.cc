#include "madrigal/tools/replay/model/calls.h"

#include <ranges>

namespace madrigal::replay {
namespace {

// Past these limits, calls are counted but not followed.
constexpr size_t kFunctionsMax = 20'000;
constexpr size_t kFunctionNameBytesMax = 256;
constexpr size_t kThreadsMax = 8'192;
constexpr size_t kDepthMax = 64;

}  // namespace

std::vector<Calls::Frame>* Calls::Find(const Thread& thread) {
  if (latest_ != nullptr && latest_key_ == thread.key()) return latest_;
  if (stacks_.size() >= kThreadsMax && !stacks_.contains(thread.key())) return nullptr;
  latest_key_ = thread.key();
  return latest_ = &stacks_[latest_key_];
}

void Calls::Enter(const LogRecord& record) {
  ++count_;
  auto entry = functions_.find(absl::string_view(record.function.data(), record.function.size()));
  if (entry == functions_.end()) {
    if (functions_.size() >= kFunctionsMax || record.function.size() > kFunctionNameBytesMax)
      return;
    entry = functions_.try_emplace(std::string(record.function)).first;
    entry->second.name = entry->first;
  }
  Function& function = entry->second;
  std::vector<Frame>* const stack = Find(record.moment.thread);
  if (stack == nullptr || (function.has_lacked_exit && !function.has_exited)) return;
  if (stack->size() == kDepthMax) {
    stack->front().function->has_lacked_exit = true;
    stack->erase(stack->begin());
  }
  stack->push_back({&function, record.moment});
}

void Calls::Exit(const LogRecord& record, Ended ended) {
  std::vector<Frame>* const stack = Find(record.moment.thread);
  if (stack == nullptr) return;
  size_t depth = stack->size();
  while (depth > 0 && (*stack)[depth - 1].function->name != record.function) --depth;
  if (depth == 0) {
    // The function may have been mistaken for one that never logs an exit.
    const auto entry =
        functions_.find(absl::string_view(record.function.data(), record.function.size()));
    if (entry != functions_.end()) entry->second.has_exited = true;
    return;
  }
  for (; stack->size() >= depth; stack->pop_back()) {
    Function& function = *stack->back().function;
    (stack->size() == depth ? function.has_exited : function.has_lacked_exit) = true;
    ended(stack->back());
  }
}

void Calls::EndAll(Ended ended) {
  std::vector<Frame> open;
  for (auto& [key, stack] : stacks_) {
    open.insert(open.end(), stack.begin(), stack.end());
    stack.clear();
  }
  std::ranges::sort(open, std::greater(), [](const Frame& frame) { return frame.entry.tick; });
  for (const Frame& frame : open) ended(frame);
}

std::span<Calls::Frame> Calls::StackOf(const Thread& thread) {
  const auto stack = stacks_.find(thread.key());
  return stack != stacks_.end() ? stack->second : std::span<Frame>();
}

bool Calls::IsInside(const Thread& thread, std::string_view function) {
  return std::ranges::any_of(StackOf(thread),
                             [&](const Frame& frame) { return frame.function->name == function; });
}

}  // namespace madrigal::replay
