// Trace points. A point that is off tests a flag and evaluates nothing. A point that is on copies
// its values into the thread's ring, and the values are formatted only when the ring is flushed.
//
//   TRACE_CALL(kMad);
//   TRACE_EVENT(kCa, "skip ca={} port={}", name, port);
//   TRACE_STORED(kTimeout, tid, qp);
//
// An event's text is its name followed by name=value pairs. TRACE_EVENT() and TRACE_ERROR() are for
// people, and may be reworded. An event that replay interprets is declared in stored_events.h.
#pragma once

#include <array>
#include <atomic>
#include <initializer_list>
#include <string_view>

#include "madrigal/al/trace/internal/stored_events.h"
#include "madrigal/al/trace/trace.h"
#include "madrigal/al/types.h"

namespace madrigal::trace {

// The numbers are in trace files.
enum class RecordKind : uint8_t { kEntry, kExit, kEvent };

// What is constant about a trace point. Records refer to their point by address.
struct Point {
  Component component;
  Level level;
  const char* function;  // As __PRETTY_FUNCTION__ gives it.
  const char* format;
};

// One typed argument of an event.
class Value {
 public:
  enum class Kind : uint8_t { kNumber, kText, kBytes };

  // NOLINTBEGIN(google-explicit-constructor): arguments convert as they are written.
  template <std::integral Number>
  Value(Number number) : number_(static_cast<uint64_t>(number)) {}
  template <typename Enum>
    requires std::is_enum_v<Enum>
  Value(Enum value) : Value(Raw(value)) {}
  template <std::convertible_to<std::string_view> Text>
  Value(const Text& text) : text_(text), kind_(Kind::kText) {}
  Value(ByteView bytes)
      : text_(reinterpret_cast<const char*>(bytes.data()), bytes.size()), kind_(Kind::kBytes) {}
  // NOLINTEND(google-explicit-constructor)

  Kind kind() const { return kind_; }
  uint64_t number() const { return number_; }
  std::string_view text() const { return text_; }  // Or bytes.

 private:
  uint64_t number_ = 0;
  std::string_view text_;
  Kind kind_ = Kind::kNumber;
};

extern std::array<std::atomic<Level>, kComponentNames.size()> selected_levels;

inline bool IsOn(Component component, Level level) {
  return __builtin_expect(selected_levels[Raw(component)].load(std::memory_order_relaxed) >= level,
                          0);
}

// Whether records go to a file, and whether the MADs in the file keep their keys.
bool IsRecording();
bool KeepsKeys();

void Write(const Point& point, RecordKind kind, std::initializer_list<Value> values = {});

// Moves the timestamps on by time that a virtual clock skipped, so that timeouts show their length.
void SkipTime(Duration skipped);

// Records entry and exit. The exit follows the entry even if tracing was switched in between.
class CallScope {
 public:
  explicit CallScope(const Point& point)
      : point_(IsOn(point.component, Level::kCall) ? &point : nullptr) {
    if (point_ != nullptr) Write(*point_, RecordKind::kEntry);
  }
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
  ~CallScope() {
    if (point_ != nullptr) Write(*point_, RecordKind::kExit);
  }

 private:
  const Point* point_;
};

// Only its type is used, so the values are not evaluated.
template <typename... Values>
std::integral_constant<size_t, sizeof...(Values)> CountValues(const Values&...);

}  // namespace madrigal::trace

#define TRACE_CALL(component)                                                                   \
  static constexpr ::madrigal::trace::Point kCallPoint{::madrigal::trace::Component::component, \
                                                       ::madrigal::trace::Level::kCall,         \
                                                       __PRETTY_FUNCTION__, ""};                \
  const ::madrigal::trace::CallScope call_scope(kCallPoint)

#define MADRIGAL_TRACE_POINT(component, level, format, ...)                                        \
  static constexpr ::madrigal::trace::Point kPoint{component, level, __PRETTY_FUNCTION__, format}; \
  if (::madrigal::trace::IsOn(component, level))                                                   \
  ::madrigal::trace::Write(kPoint, ::madrigal::trace::RecordKind::kEvent, {__VA_ARGS__})

#define TRACE_STORED(event, ...)                                                               \
  do {                                                                                         \
    constexpr ::madrigal::trace::StoredEvent kStored = ::madrigal::trace::stored::event;       \
    static_assert(::madrigal::trace::IsListed(kStored), "add the event to stored::kAll");      \
    static_assert(                                                                             \
        decltype(::madrigal::trace::CountValues(__VA_ARGS__))::value == kStored.value_count(), \
        "the event has another number of values");                                             \
    MADRIGAL_TRACE_POINT(kStored.component, kStored.level, kStored.format, __VA_ARGS__);       \
  } while (false)

#define TRACE_AT(component, level, format, ...)                                                    \
  do {                                                                                             \
    static_assert(!::madrigal::trace::HasStoredName(format),                                       \
                  "replay interprets events of this name; use TRACE_STORED()");                    \
    MADRIGAL_TRACE_POINT(::madrigal::trace::Component::component, ::madrigal::trace::Level::level, \
                         format, __VA_ARGS__);                                                     \
  } while (false)

#define TRACE_ERROR(component, ...) TRACE_AT(component, kError, __VA_ARGS__)
#define TRACE_EVENT(component, ...) TRACE_AT(component, kEvent, __VA_ARGS__)
