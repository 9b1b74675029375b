// Writes lines from a thread of its own, so that a reader who has stopped holds nobody else up.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

namespace madrigal::cli {

// Any thread may use it.
class LogQueue {
 public:
  // What comes while `bytes_max` are waiting is dropped. A line in its place says how much.
  LogQueue(int descriptor, size_t bytes_max);
  LogQueue(const LogQueue&) = delete;
  LogQueue& operator=(const LogQueue&) = delete;
  ~LogQueue();

  void Add(std::string_view lines);
  // Waits until all is written, or until the reader has taken nothing for a second.
  void Drain();
  // For want of room, or because they could not be written.
  uint64_t lines_dropped() const;

 private:
  struct State;
  // Shared with the thread, which may be left behind in a write.
  const std::shared_ptr<State> state_;
};

}  // namespace madrigal::cli
