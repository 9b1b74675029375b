// Writes lines from a thread of its own, so that a reader who has stopped holds nobody else up.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

namespace madrigal::cli {

// Any thread may use it.
class LogQueue {
 public:
  // What comes while `bytes_max` are waiting is dropped. A line in its place says how much.
  LogQueue(int descriptor, size_t bytes_max);
  // The thread may be left behind in a write.
  ~LogQueue() = delete;

  void Add(std::string_view lines);
  // Waits until all is written, or until the reader has taken nothing for a second.
  void Drain();
  // For want of room, or because they could not be written.
  uint64_t lines_dropped() const { return lines_dropped_; }

 private:
  // Waits until there is one.
  std::string TakeBatch();
  void Write(std::string_view lines);

  const int descriptor_;
  const size_t bytes_max_;
  std::atomic<uint64_t> lines_dropped_ = 0;
  std::atomic<uint64_t> write_count_ = 0;
  std::mutex mutex_;  // For the members below.
  std::condition_variable changed_;
  std::string waiting_;
  uint64_t gap_ = 0;  // The lines dropped after those that wait.
  bool is_writing_ = false;
};

}  // namespace madrigal::cli
