#include "madrigal/al/trace/trace.h"

#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <mutex>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/trace/internal/failure.h"
#include "madrigal/al/trace/internal/file_writer.h"
#include "madrigal/al/trace/internal/line.h"
#include "madrigal/al/trace/internal/ring.h"

namespace madrigal::trace {

std::array<std::atomic<Level>, kComponentNames.size()> selected_levels{};

namespace {

// glibc has no gettid() before 2.30.
pid_t ThreadId() { return static_cast<pid_t>(syscall(SYS_gettid)); }

using internal::Code;
using internal::Error;

constexpr size_t kRingBytes = size_t{1} << 20;

// The reading side of every thread's ring.
struct Collector {
  std::mutex mutex;
  std::vector<std::shared_ptr<TraceRing>> rings;
  absl::AnyInvocable<void(std::string_view)> output;
  uint64_t line_count = 0;
  std::unique_ptr<FileWriter> file;
  absl::AnyInvocable<void(const absl::Status&)> on_failure;
};

std::atomic<bool> anything_written = false;
std::atomic<uint64_t> last_sequence = 0;
std::atomic<bool> recording = false;
std::atomic<bool> keeping_keys = false;
std::atomic<uint64_t> dropped_at_thread_ends = 0;
std::atomic<int64_t> skipped_ns = 0;

void SelectNothing() { std::ranges::fill(selected_levels, Level::kOff); }

absl::Status CloseFile(Ending ending);

void FinishAtExit() {
  Flush();
  if (const absl::Status status = CloseFile(Ending::kExited); !status.ok())
    fmt::print(stderr, "madrigal: {}\n", internal::Message(status));
}

// Never destroyed, since other threads and static destructors may trace during exit.
Collector& TheCollector() {
  static Collector* const collector = [] {
    std::atexit(FinishAtExit);
    // A child must not inherit the mutex locked, print the parent's records again, or write to the
    // parent's file.
    pthread_atfork([] { TheCollector().mutex.lock(); }, [] { TheCollector().mutex.unlock(); },
                   [] {
                     std::vector<Record> discarded;
                     for (const auto& ring : TheCollector().rings) ring->PopAll(discarded);
                     if (recording.exchange(false)) SelectNothing();
                     TheCollector().file.reset();
                     TheCollector().mutex.unlock();
                   });
    return new Collector;
  }();
  return *collector;
}

// Every trace point reads this variable, so it is a plain pointer that needs no guard.
thread_local TraceRing* this_threads_ring = nullptr;

// Null once the thread has begun to destroy its thread-local variables.
[[gnu::noinline]] TraceRing* MakeThisThreadsRing() {
  static thread_local bool ended = false;
  struct Owner {
    Owner() {
      const std::lock_guard lock(TheCollector().mutex);
      TheCollector().rings.push_back(ring);
      anything_written = true;
    }
    ~Owner() {
      ended = true;
      this_threads_ring = nullptr;
    }
    std::shared_ptr<TraceRing> ring = std::make_shared<TraceRing>(kRingBytes, ThreadId());
  };
  if (ended) return nullptr;
  static thread_local const Owner owner;
  return this_threads_ring = owner.ring.get();
}

void Print(Collector& collector, const std::vector<Record>& records, uint64_t dropped) {
  std::string text;
  for (const Record& record : records) text += FormatLine(++collector.line_count, record);
  if (dropped > 0) text += fmt::format("madrigal: {} trace records were dropped\n", dropped);
  if (collector.output) {
    collector.output(text);
  } else {
    std::fwrite(text.data(), 1, text.size(), stderr);
  }
}

void TellOfFailure(Collector& collector) {
  if (collector.on_failure && collector.file != nullptr && !collector.file->failure().ok())
    std::exchange(collector.on_failure, nullptr)(collector.file->failure());
}

void Drain(Collector& collector) {
  std::vector<Record> records;
  uint64_t dropped = dropped_at_thread_ends.exchange(0);
  std::erase_if(collector.rings, [&](const std::shared_ptr<TraceRing>& ring) {
    const bool thread_ended = ring.use_count() == 1;
    ring->PopAll(records);
    dropped += ring->TakeDroppedCount();
    return thread_ended;
  });
  if (records.empty() && dropped == 0) return;
  const auto sequence = [](const Record& record) { return record.header.sequence; };
  if (!std::ranges::is_sorted(records, {}, sequence)) std::ranges::sort(records, {}, sequence);
  if (collector.file != nullptr) {
    collector.file->Write(std::move(records), dropped);
    TellOfFailure(collector);
  } else {
    Print(collector, records, dropped);
  }
}

absl::Status CloseFile(Ending ending) {
  if (!recording.exchange(false)) return absl::OkStatus();
  SelectNothing();
  Collector& collector = TheCollector();
  const std::lock_guard lock(collector.mutex);
  collector.on_failure = nullptr;
  Drain(collector);
  return std::exchange(collector.file, nullptr)->Close(ending);
}

template <size_t kCount>
absl::StatusOr<size_t> IndexOf(std::string_view name, std::string_view what,
                               const std::array<std::string_view, kCount>& names) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<size_t>(found - names.begin());
  std::string choices;
  for (const std::string_view choice : names) choices += fmt::format(" {}", choice);
  return Error(Code::kInvalidArgument, "no trace {} is called '{}'; there are:{}", what,
               internal::Escaped(name), choices);
}

using Levels = std::array<Level, kComponentNames.size()>;

absl::StatusOr<Levels> ParseSelection(std::string_view selection) {
  Levels levels{};
  for (const std::string_view item : internal::Split(selection, ',')) {
    const auto [name, level_name] = internal::SplitOnce(internal::Trim(item), ':');
    if (name.empty()) continue;
    ASSIGN_OR_RETURN(const size_t level,
                     IndexOf(level_name.empty() ? "call" : level_name, "level", kLevelNames));
    if (name == "all") {
      levels.fill(static_cast<Level>(level));
    } else {
      ASSIGN_OR_RETURN(const size_t component, IndexOf(name, "component", kComponentNames));
      levels[component] = static_cast<Level>(level);
    }
  }
  return levels;
}

[[maybe_unused]] const bool kEnvironmentRead = [] {
  const char* selection = std::getenv("MADRIGAL_TRACE");
  const absl::Status status = Select(selection != nullptr ? selection : "");
  if (!status.ok()) fmt::print(stderr, "MADRIGAL_TRACE: {}\n", internal::Message(status));
  return true;
}();

}  // namespace

absl::Status Select(std::string_view selection) {
  ASSIGN_OR_RETURN(const Levels levels, ParseSelection(selection));
  std::ranges::copy(levels, selected_levels.begin());
  return absl::OkStatus();
}

void SetOutput(absl::AnyInvocable<void(std::string_view lines)> output) {
  Flush();
  const std::lock_guard lock(TheCollector().mutex);
  TheCollector().output = std::move(output);
}

void Flush() {
  if (!anything_written.load(std::memory_order_relaxed)) return;
  Collector& collector = TheCollector();
  const std::lock_guard lock(collector.mutex);
  Drain(collector);
}

absl::Status StartRecording(const std::string& path, const RecordingOptions& options) {
  ASSIGN_OR_RETURN(const Levels levels, ParseSelection(options.selection));
  Collector& collector = TheCollector();
  const std::lock_guard lock(collector.mutex);
  if (collector.file != nullptr)
    return absl::FailedPreconditionError("a trace file is being written already");
  Drain(collector);
  ASSIGN_OR_RETURN(collector.file, FileWriter::Create(path, options));
  keeping_keys = options.keep_keys;
  recording = true;
  std::ranges::copy(levels, selected_levels.begin());
  return absl::OkStatus();
}

absl::Status StopRecording() { return CloseFile(Ending::kStopped); }

absl::Status RecordingFailure() {
  Collector& collector = TheCollector();
  const std::lock_guard lock(collector.mutex);
  return collector.file != nullptr ? collector.file->failure() : absl::OkStatus();
}

void OnRecordingFailure(absl::AnyInvocable<void(const absl::Status&)> listener) {
  Collector& collector = TheCollector();
  const std::lock_guard lock(collector.mutex);
  collector.on_failure = std::move(listener);
  TellOfFailure(collector);
}

bool IsRecording() { return recording.load(std::memory_order_relaxed); }

bool KeepsKeys() { return keeping_keys.load(std::memory_order_relaxed); }

void Write(const Point& point, RecordKind kind, std::initializer_list<Value> values) {
  TraceRing* const ring = this_threads_ring != nullptr ? this_threads_ring : MakeThisThreadsRing();
  if (ring == nullptr) {
    ++dropped_at_thread_ends;
    return;
  }
  const uint64_t sequence = last_sequence.fetch_add(1, std::memory_order_relaxed) + 1;
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  const Duration now = std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
  ring->Push({.point = &point,
              .sequence = sequence,
              .unix_time_ns = now.count() + skipped_ns.load(std::memory_order_relaxed),
              .cpu = static_cast<uint16_t>(sched_getcpu()),
              .kind = kind},
             values);
  if (ring->half_full()) Flush();
}

void SkipTime(Duration skipped) {
  if (anything_written.load(std::memory_order_relaxed)) {
    skipped_ns.fetch_add(skipped.count(), std::memory_order_relaxed);
  }
}

}  // namespace madrigal::trace
