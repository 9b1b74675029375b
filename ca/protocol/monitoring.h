// The messages by which a client reads what a daemon's monitor has found. They need
// Feature::kMonitor, any client may send them, and a daemon that does not monitor refuses them.
// A wall time is in nanoseconds since 1970.
#pragma once

#include <cmath>

#include "madrigal/ca/protocol/protocol.h"

namespace madrigal::remote {

// A port, or with the number 0 a node as a whole. The texts hold any bytes.
struct NamedPort {
  static constexpr bool kHasLength = true;
  Guid node{};
  PortNumber port = 0;
  bool needs_number = false;  // The name alone would leave open which port is meant.
  NodeType type = NodeType::kCa;
  std::string description;
  std::string name;
  MADRIGAL_FIELDS(m.node, m.port, m.needs_number, m.type, m.description, m.name)
};

struct MonitorState {
  static constexpr bool kHasLength = true;
  int64_t started = 0;    // A wall time. Revisions and the numbers of events count from then.
  uint64_t revision = 0;  // It rises whenever the links' readings may have changed.
  std::string ca_name;    // Empty until it has had a port.
  PortNumber port = 0;
  Duration interval{};
  uint64_t poll_count = 0;  // Of the polls of the counters that succeeded.
  int64_t polled = 0;       // The wall time at which the last of them ended.
  bool has_swept = false;   // Until then the rest says nothing.
  std::string blindness;    // Why it cannot see the subnet, or nothing.
  uint32_t node_count = 0;
  uint32_t gap_count = 0;
  MADRIGAL_FIELDS(m.started, m.revision, m.ca_name, m.port, m.interval, m.poll_count, m.polled,
                  m.has_swept, m.blindness, m.node_count, m.gap_count)
};

// The first three are counted by a link's receiver, and the others by its sender.
struct LinkCounts {
  static constexpr bool kHasLength = true;
  uint64_t symbol_errors = 0;
  uint64_t receive_errors = 0;
  uint64_t other_errors = 0;
  uint64_t downs = 0;
  uint64_t discards = 0;
  MADRIGAL_FIELDS(m.symbol_errors, m.receive_errors, m.other_errors, m.downs, m.discards)
};

// One direction of a cable. What was not read is empty.
struct LinkReading {
  static constexpr bool kHasLength = true;
  NamedPort from;
  std::optional<NamedPort> to;
  std::optional<PortState> state;
  std::string rate;     // "4xEDR", as it was last known.
  double capacity = 0;  // In bytes a second, after the link's coding.
  bool is_degraded = false;
  // These are of the last interval.
  std::optional<double> bytes_per_second;
  std::optional<double> wait_share;
  bool has_errors = false;    // Whether the receiver's counters were read.
  bool has_discards = false;  // And the sender's.
  LinkCounts last;
  LinkCounts total;  // Since the monitor started.
  MADRIGAL_FIELDS(m.from, m.to, m.state, m.rate, m.capacity, m.is_degraded, m.bytes_per_second,
                  m.wait_share, m.has_errors, m.has_discards, m.last, m.total)
};

// The links come in pages, in the order of their senders. Pages may be of different polls.
struct QueryLinks {
  static constexpr Type kType = Type::kQueryLinks;
  static constexpr uint32_t kPageMax = 2048;
  static constexpr size_t kHostsBytesMax = 8000;
  std::string hosts;  // With any, only the links that their traffic crosses.
  Guid after_node{};
  PortNumber after_port = 0;
  uint32_t count_max = kPageMax;
  MADRIGAL_FIELDS(m.hosts, m.after_node, m.after_port, m.count_max)
  struct Answer {
    MonitorState monitor;
    bool awaits_routes = false;  // The monitor has yet to read the routes among the hosts.
    uint64_t broken_path_count = 0;
    std::vector<LinkReading> links;  // None after the last page.
    MADRIGAL_FIELDS(m.monitor, m.awaits_routes, m.broken_path_count, m.links)
  };
};

struct FabricEvent {
  static constexpr bool kHasLength = true;
  uint64_t number = 0;
  std::string kind;
  std::string sentence;  // "$0" stands for the first subject's name, and so on.
  std::vector<NamedPort> subjects;
  int64_t first_time = 0;  // Wall times.
  int64_t last_time = 0;
  uint64_t count = 1;
  bool is_news = true;  // Otherwise it only brings the history of a lasting fault up to date.
  MADRIGAL_FIELDS(m.number, m.kind, m.sentence, m.subjects, m.first_time, m.last_time, m.count,
                  m.is_news)
};

// The events come in pages, in the order of their numbers.
struct QueryEvents {
  static constexpr Type kType = Type::kQueryEvents;
  static constexpr uint32_t kPageMax = 512;
  uint64_t after_number = 0;
  int64_t since = 0;  // A wall time.
  MADRIGAL_FIELDS(m.after_number, m.since)
  struct Answer {
    MonitorState monitor;
    uint64_t last_number = 0;
    int64_t whole_since = 0;          // No event after this wall time has been dropped.
    std::vector<FabricEvent> events;  // None after the last page.
    MADRIGAL_FIELDS(m.monitor, m.last_number, m.whole_since, m.events)
  };
};

}  // namespace madrigal::remote

namespace madrigal::internal {

// Links are sorted by these, and bars are drawn from them.
template <>
inline bool IsPossible(const remote::LinkReading& value) {
  return std::ranges::all_of(
      std::array{value.capacity, value.bytes_per_second.value_or(0), value.wait_share.value_or(0)},
      [](double figure) { return std::isfinite(figure) && figure >= 0; });
}

}  // namespace madrigal::internal
