#include "madrigal/tools/program/log_queue.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <utility>

#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/tools/program/signals.h"
#include "madrigal/tools/program/utc.h"

namespace madrigal::cli {
namespace {

constexpr std::chrono::seconds kReaderPatience(1);

uint64_t CountLines(std::string_view text) {
  return static_cast<uint64_t>(std::ranges::count(text, '\n'));
}

// Whole lines that a pipe takes at once, so that another writer's do not come inside them.
std::string_view FirstPieceOf(std::string_view text) {
  const size_t last_end = text.substr(0, PIPE_BUF).rfind('\n');
  return text.substr(0, last_end == std::string_view::npos ? PIPE_BUF : last_end + 1);
}

// Whoever shares the descriptor may have made it non-blocking.
ssize_t WriteWhenThereIsRoom(int descriptor, std::string_view bytes) {
  while (true) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count >= 0 || (errno != EAGAIN && errno != EINTR)) return count;
    pollfd room{descriptor, POLLOUT, 0};
    poll(&room, 1, -1);
  }
}

std::string GapLine(uint64_t line_count) {
  return fmt::format("{} {} dropped here, since the log was not read in time\n", UtcNow(),
                     internal::Counted(line_count, "line was", "lines were"));
}

}  // namespace

LogQueue::LogQueue(int descriptor, size_t bytes_max)
    : descriptor_(descriptor), bytes_max_(bytes_max) {
  StartThreadWithoutSignals([this] {
    while (true) Write(TakeBatch());
  });
}

void LogQueue::Add(std::string_view lines) {
  const std::lock_guard lock(mutex_);
  if (waiting_.size() < bytes_max_) {
    waiting_ += lines;
    changed_.notify_all();
  } else {
    gap_ += CountLines(lines);
    lines_dropped_ += CountLines(lines);
  }
}

void LogQueue::Drain() {
  std::unique_lock lock(mutex_);
  const auto is_idle = [this] { return waiting_.empty() && !is_writing_; };
  uint64_t earlier_count = 0;
  do {
    earlier_count = write_count_;
  } while (!changed_.wait_for(lock, kReaderPatience, is_idle) && write_count_ != earlier_count);
}

std::string LogQueue::TakeBatch() {
  std::unique_lock lock(mutex_);
  is_writing_ = false;
  changed_.notify_all();
  changed_.wait(lock, [this] { return !waiting_.empty(); });
  is_writing_ = true;
  if (gap_ > 0) waiting_ += GapLine(std::exchange(gap_, 0));
  return std::exchange(waiting_, {});
}

void LogQueue::Write(std::string_view lines) {
  while (!lines.empty()) {
    const ssize_t count = WriteWhenThereIsRoom(descriptor_, FirstPieceOf(lines));
    if (count <= 0) break;
    lines.remove_prefix(static_cast<size_t>(count));
    ++write_count_;
  }
  lines_dropped_ += CountLines(lines);
}

}  // namespace madrigal::cli
