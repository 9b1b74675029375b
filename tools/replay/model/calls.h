// Each thread's stack of calls, from entries and exits that need not pair up.
#pragma once

#include <absl/container/node_hash_map.h>
#include <absl/functional/function_ref.h>

#include "madrigal/tools/replay/model/record.h"

namespace madrigal::replay {

class Calls {
 public:
  struct Function {
    std::string_view name;
    bool has_exited = false;
    bool has_lacked_exit = false;
  };
  struct Frame {
    Function* function;
    Moment entry;
    bool shown = false;  // Whether a call tree has printed this entry.
  };
  using Ended = absl::FunctionRef<void(const Frame& frame)>;

  // A function that is known to log no exit is not put on the stack.
  void Enter(const LogRecord& record);
  // Also ends the inner calls that have logged no exit. An exit with no entry ends nothing.
  void Exit(const LogRecord& record, Ended ended);
  void EndAll(Ended ended);

  // Outermost first.
  std::span<Frame> StackOf(const Thread& thread);
  bool IsInside(const Thread& thread, std::string_view function);

  uint64_t count() const { return count_; }
  size_t function_count() const { return functions_.size(); }
  size_t thread_count() const { return stacks_.size(); }

 private:
  // Null when there are too many threads.
  std::vector<Frame>* Find(const Thread& thread);

  absl::node_hash_map<std::string, Function> functions_;
  absl::node_hash_map<uint64_t, std::vector<Frame>> stacks_;
  uint64_t latest_key_ = 0;
  std::vector<Frame>* latest_ = nullptr;
  uint64_t count_ = 0;
};

}  // namespace madrigal::replay
