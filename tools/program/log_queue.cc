#include "madrigal/tools/program/log_queue.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <condition_variable>
#include <mutex>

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

}  // namespace

struct LogQueue::State {
  using Lock = std::unique_lock<std::mutex>;

  State(int output, size_t limit) : descriptor(output), bytes_max(limit) {}

  void Run() {
    Lock lock(mutex);
    while (true) {
      changed.wait(lock, [this] { return has_work || ended; });
      if (!has_work) return;
      WriteBatch(lock);
    }
  }

  void WriteBatch(Lock& lock) {
    const std::string batch = std::exchange(waiting, {});
    const uint64_t dropped_after = std::exchange(dropped_after_waiting, 0);
    has_work = false;
    is_writing = true;
    OwnUpToGap(lock);
    const uint64_t unwritten = CountLines(Write(batch, lock));
    dropped += unwritten;
    gap += unwritten + dropped_after;
    OwnUpToGap(lock);
    is_writing = false;
    changed.notify_all();
  }

  void OwnUpToGap(Lock& lock) {
    if (gap == 0) return;
    const std::string line =
        fmt::format("{} {} dropped here, since the log did not take them\n", UtcNow(),
                    internal::Counted(gap, "line was", "lines were"));
    if (Write(line, lock).empty()) gap = 0;
  }

  // Returns what could not be written.
  std::string_view Write(std::string_view text, Lock& lock) {
    while (!text.empty()) {
      lock.unlock();
      const ssize_t count = WriteWhenThereIsRoom(descriptor, FirstPieceOf(text));
      lock.lock();
      if (count <= 0) break;
      text.remove_prefix(static_cast<size_t>(count));
      ++writes;
    }
    return text;
  }

  const int descriptor;
  const size_t bytes_max;
  std::mutex mutex;
  std::condition_variable changed;
  std::string waiting;
  uint64_t dropped_after_waiting = 0;
  uint64_t gap = 0;  // Lines dropped since the last that was written.
  uint64_t dropped = 0;
  uint64_t writes = 0;
  bool has_work = false;
  bool is_writing = false;
  bool ended = false;
};

LogQueue::LogQueue(int descriptor, size_t bytes_max)
    : state_(std::make_shared<State>(descriptor, bytes_max)) {
  StartThreadWithoutSignals([state = state_] { state->Run(); });
}

LogQueue::~LogQueue() {
  const std::lock_guard lock(state_->mutex);
  state_->ended = true;
  state_->changed.notify_all();
}

void LogQueue::Add(std::string_view lines) {
  const std::lock_guard lock(state_->mutex);
  if (state_->waiting.size() < state_->bytes_max) {
    state_->waiting += lines;
  } else {
    const uint64_t count = CountLines(lines);
    state_->dropped_after_waiting += count;
    state_->dropped += count;
  }
  state_->has_work = true;
  state_->changed.notify_all();
}

void LogQueue::Drain() {
  State::Lock lock(state_->mutex);
  const auto is_idle = [this] { return !state_->has_work && !state_->is_writing; };
  for (uint64_t writes = state_->writes;
       !state_->changed.wait_for(lock, kReaderPatience, is_idle);) {
    if (std::exchange(writes, state_->writes) == state_->writes) return;
  }
}

uint64_t LogQueue::lines_dropped() const {
  const std::lock_guard lock(state_->mutex);
  return state_->dropped;
}

}  // namespace madrigal::cli
