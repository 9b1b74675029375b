// Trace points. One that is off tests a flag and evaluates nothing. One that is on copies its
// values into the thread's ring; they are formatted only when the ring is flushed.
//
//   TRACE_CALL(kMad);
//   TRACE_EVENT(kMad, "retry tid={:#x} attempt={}", tid, attempt);
//
// An event's text is its name followed by name=value pairs, so that a program can read it too.
#pragma once

#include <array>
#include <atomic>
#include <initializer_list>
#include <string_view>

#include "madrigal/al/trace/trace.h"
#include "madrigal/al/types.h"

namespace madrigal::trace {

// The numbers of components, levels and kinds are in trace files.
enum class Component : uint8_t { kAl, kPnp, kMad, kSmi, kCa };
inline constexpr std::array<std::string_view, 5> kComponentNames{"al", "pnp", "mad", "smi", "ca"};

enum class Level : uint8_t { kOff, kError, kEvent, kCall, kReference };
inline constexpr std::array<std::string_view, 5> kLevelNames{"off", "error", "event", "call",
                                                             "reference"};

enum class RecordKind : uint8_t { kEntry, kExit, kEvent };

// What is constant about a trace point. Records refer to it by address.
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

// Whether records go to a file, and whether the MADs in it are to keep their keys.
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

}  // namespace madrigal::trace

#define TRACE_CALL(component)                                                                   \
  static constexpr ::madrigal::trace::Point kCallPoint{::madrigal::trace::Component::component, \
                                                       ::madrigal::trace::Level::kCall,         \
                                                       __PRETTY_FUNCTION__, ""};                \
  const ::madrigal::trace::CallScope call_scope(kCallPoint)

#define TRACE_AT(component, level, format, ...)                                               \
  do {                                                                                        \
    static constexpr ::madrigal::trace::Point kPoint{::madrigal::trace::Component::component, \
                                                     ::madrigal::trace::Level::level,         \
                                                     __PRETTY_FUNCTION__, format};            \
    if (::madrigal::trace::IsOn(::madrigal::trace::Component::component,                      \
                                ::madrigal::trace::Level::level)) {                           \
      ::madrigal::trace::Write(kPoint, ::madrigal::trace::RecordKind::kEvent, {__VA_ARGS__}); \
    }                                                                                         \
  } while (false)

#define TRACE_ERROR(component, ...) TRACE_AT(component, kError, __VA_ARGS__)
#define TRACE_EVENT(component, ...) TRACE_AT(component, kEvent, __VA_ARGS__)
