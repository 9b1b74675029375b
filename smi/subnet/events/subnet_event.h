// Something that has happened in a subnet, in words.
#pragma once

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/monitor/port_status.h"

namespace madrigal::internal {

struct TimeSpan {
  Instant first;
  Instant last;

  Duration length() const { return last - first; }
  TimeSpan With(const TimeSpan& other) const {
    return {std::min(first, other.first), std::max(last, other.last)};
  }
};

struct SubnetEvent {
  enum class Kind : uint8_t {
    kLinkDown,
    kLinkUp,
    kLinkFlapped,
    kLinkSlower,
    kLinkFaster,
    kLinkMoved,
    kLinkChangeReported,
    kErrorBurst,
    kNodeGone,
    kNodeSilent,
    kNodeBack,
    kNodeNew,
    kManagerMoved,
    kManagerLost,
    kManagerFound,
    kManagerConflict,
    kKeyViolation,
    kOtherTrap,
    kMonitorBlind,
    kMonitorSees,
  };

  Kind kind{};
  // "$0" stands for the first subject's name, and so on, so that each reader can use its own names.
  std::string sentence;
  std::vector<PortLabel> subjects{};
  TimeSpan time{};
  uint64_t count = 1;  // Of the downs, errors, traps or nodes that it stands for.

  // The events of one fault that goes on have the same number, which is otherwise 0.
  uint64_t episode = 0;
  bool sums_up_episode = false;  // So the episode's earlier events can be forgotten.
  bool is_news = true;           // Otherwise it only brings a history up to date.
};

// "link_down".
std::string_view NameOf(SubnetEvent::Kind kind);

// The port's node as a whole.
inline PortLabel NodeOf(const PortLabel& port) { return {port.node}; }

// " in 40 s", or nothing for a span that is too short to have been measured.
std::string Within(const TimeSpan& span);

}  // namespace madrigal::internal
