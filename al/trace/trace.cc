#include "madrigal/al/trace/trace.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <mutex>

#include "madrigal/al/internal/status.h"
#include "madrigal/al/internal/text.h"
#include "madrigal/al/trace/line.h"
#include "madrigal/al/trace/ring.h"

namespace madrigal::trace {

std::array<std::atomic<Level>, kComponentNames.size()> selected_levels{};

namespace {

using internal::Code;
using internal::Error;

constexpr size_t kRingBytes = size_t{1} << 20;

// The reading side of every thread's ring.
struct Collector {
  std::mutex mutex;
  std::vector<std::shared_ptr<Ring>> rings;
  absl::AnyInvocable<void(std::string_view)> output;
  uint64_t line_count = 0;
};

std::atomic<bool> anything_written = false;
std::atomic<uint64_t> last_sequence = 0;
std::atomic<int64_t> skipped_ns = 0;

// Never destroyed, since other threads and static destructors may trace during exit.
Collector& TheCollector() {
  static Collector* const collector = [] {
    std::atexit(Flush);
    // A child must not inherit the mutex locked, nor print its parent's records again.
    pthread_atfork([] { TheCollector().mutex.lock(); }, [] { TheCollector().mutex.unlock(); },
                   [] {
                     std::vector<Record> discarded;
                     for (const auto& ring : TheCollector().rings) ring->PopAll(discarded);
                     TheCollector().mutex.unlock();
                   });
    return new Collector;
  }();
  return *collector;
}

// Null once the thread has begun to destroy its thread-local variables.
Ring* ThisThreadsRing() {
  static thread_local bool ended = false;
  struct Owner {
    Owner() {
      const std::lock_guard lock(TheCollector().mutex);
      TheCollector().rings.push_back(ring);
      anything_written = true;
    }
    ~Owner() { ended = true; }
    std::shared_ptr<Ring> ring = std::make_shared<Ring>(kRingBytes, gettid());
  };
  if (ended) return nullptr;
  static thread_local const Owner owner;
  return owner.ring.get();
}

std::string DrainToText(Collector& collector) {
  std::vector<Record> records;
  uint64_t dropped = 0;
  std::erase_if(collector.rings, [&](const std::shared_ptr<Ring>& ring) {
    const bool thread_ended = ring.use_count() == 1;
    ring->PopAll(records);
    dropped += ring->TakeDroppedCount();
    return thread_ended;
  });
  std::ranges::sort(records, {}, [](const Record& record) { return record.header.sequence; });
  std::string text;
  for (const Record& record : records) text += FormatLine(++collector.line_count, record);
  if (dropped > 0) text += fmt::format("madrigal: {} trace records were dropped\n", dropped);
  return text;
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

[[maybe_unused]] const bool kEnvironmentRead = [] {
  const char* selection = std::getenv("MADRIGAL_TRACE");
  const absl::Status status = Select(selection != nullptr ? selection : "");
  if (!status.ok()) fmt::print(stderr, "MADRIGAL_TRACE: {}\n", internal::Message(status));
  return true;
}();

}  // namespace

absl::Status Select(std::string_view selection) {
  std::array<Level, kComponentNames.size()> levels{};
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
  const std::string text = DrainToText(collector);
  if (text.empty()) return;
  if (collector.output) {
    collector.output(text);
  } else {
    std::fwrite(text.data(), 1, text.size(), stderr);
  }
}

void Write(const Point& point, RecordKind kind, std::initializer_list<Value> values) {
  Ring* ring = ThisThreadsRing();
  if (ring == nullptr) return;
  const Duration now = std::chrono::system_clock::now().time_since_epoch();
  ring->Push({.point = &point,
              .sequence = last_sequence.fetch_add(1, std::memory_order_relaxed) + 1,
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
