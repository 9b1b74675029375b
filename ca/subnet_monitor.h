// Keeps watch on a subnet, as 'madrigal top' and 'madrigal events --traps' do: the traffic and
// errors of each link, and what happens to links, nodes and managers, in words. It clears no
// counter.
#pragma once

#include <memory>

#include "madrigal/ca/fabric.h"
#include "madrigal/ca/survey.h"

namespace madrigal {

using WallTime = std::chrono::sys_time<Duration>;

// A port as it was called when it was last seen, or with the number 0 a node as a whole. The texts
// hold any bytes.
struct NamedPort {
  Guid node{};
  PortNumber port = 0;
  bool needs_number = false;  // The name alone would leave open which port is meant.
  NodeType type = NodeType::kCa;
  std::string description{};
  std::string name{};
};

// "leaf3 port 7", safe for a terminal.
std::string ToString(const NamedPort& port);

struct MonitorState {
  WallTime started{};
  uint64_t revision = 0;  // It rises whenever the links' readings may have changed.
  std::string ca_name{};
  PortNumber port = 0;
  Duration interval{};
  uint64_t poll_count = 0;  // Of the polls of the counters that succeeded. Rates need two.
  WallTime polled{};        // When the last of them ended.
  bool has_swept = false;   // Until then the rest says nothing.
  std::string blindness{};  // Why it cannot see the subnet, or nothing.
  uint32_t node_count = 0;
  uint32_t gap_count = 0;
};

// The first three are counted by a link's receiver, and the others by its sender.
struct LinkCounts {
  uint64_t symbol_errors = 0;
  uint64_t receive_errors = 0;
  uint64_t other_errors = 0;
  uint64_t downs = 0;
  uint64_t discards = 0;
};

// One direction of a cable. What was not read is empty.
struct LinkReading {
  NamedPort from{};
  std::optional<NamedPort> to{};
  std::optional<PortState> state{};
  std::string rate{};        // "4xEDR", as it was last known.
  double capacity = 0;       // In bytes a second, after the link's coding.
  bool is_degraded = false;  // It runs below what both ends support.
  // These are of the last interval.
  std::optional<double> bytes_per_second{};
  std::optional<double> wait_share{};
  bool has_errors = false;    // Whether the receiver's counters were read.
  bool has_discards = false;  // And the sender's.
  LinkCounts last{};
  LinkCounts total{};  // Since the monitor started.
};

struct LinkReport {
  MonitorState monitor{};
  bool awaits_routes = false;        // The monitor has yet to read the routes among the hosts.
  uint64_t broken_path_count = 0;    // Among the hosts.
  std::vector<LinkReading> links{};  // By the GUID and the port of their senders.
};

struct FabricEvent {
  std::string kind{};  // "link_down", as in the JSON of 'madrigal events'. Later releases may add.
  std::string text{};  // Safe for a terminal.
  std::vector<NamedPort> subjects{};
  WallTime first_time{};
  WallTime last_time{};
  uint64_t count = 1;   // Of the downs, errors, traps or nodes that it stands for.
  bool is_news = true;  // Otherwise it only brings the history of a lasting fault up to date.
};

// How far a reader has come in a monitor's events. By default it is before the first.
struct EventCursor {
  WallTime started{};  // Of the monitor, since a daemon that has restarted numbers its events anew.
  uint64_t number = 0;
};

struct EventReport {
  MonitorState monitor{};
  std::vector<FabricEvent> events{};  // By their last times.
  EventCursor end{};                  // For the next query.
  WallTime whole_since{};             // No event after this has been dropped from the history.
};

struct MonitorOptions {
  Duration counter_interval = std::chrono::seconds(15);
  Duration topology_interval = std::chrono::minutes(5);  // Changes bring a discovery sooner.
  // With any, it reads only the counters of the links that the traffic among these hosts crosses.
  std::string hosts{};
  // It subscribes to the SA's traps and asks the managers. Otherwise it misses many events.
  bool follows_changes = true;
  // It sweeps on a thread of its own, which needs real time. While no other thread runs the loop,
  // traps wait, and your callbacks may come on that thread.
  bool own_thread = false;
};

// Copies share one monitor, which ends with the last of them. Any thread may call any method. The
// queries answer from what is already known, and wait only for a daemon.
class SubnetMonitor {
 public:
  static absl::StatusOr<SubnetMonitor> Create(const Port& port, const MonitorOptions& monitor = {},
                                              const SurveyOptions& options = {});
  // The monitor of a fabric that 'madrigald --monitor' serves. kFailedPrecondition says why there
  // is none.
  static absl::StatusOr<SubnetMonitor> Connect(const Fabric& fabric, const NameMap& names = {});

  // Moving copies, so that none is ever empty.
  SubnetMonitor(const SubnetMonitor&) = default;
  SubnetMonitor& operator=(const SubnetMonitor&) = default;

  // Blocks, and runs the loop. A monitor with no thread or daemon of its own sweeps only in here,
  // and finishes a sweep that it has begun. An event is told about 5 s after its cause has settled.
  absl::Status RunFor(Duration duration) const;

  // With `hosts`, only the links that their traffic crosses. A `count_max` of 0 gives just the
  // state. kOutOfRange if the list is too long for a daemon.
  absl::StatusOr<LinkReport> QueryLinks(const std::string& hosts = {},
                                        size_t count_max = SIZE_MAX) const;
  // Those after `after` that were still going on at `since`.
  absl::StatusOr<EventReport> QueryEvents(EventCursor after = {}, WallTime since = {}) const;

 private:
  struct State;

  explicit SubnetMonitor(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

// Blocks, and reads the counters twice, `counter_interval` apart.
absl::StatusOr<LinkReport> MeasureLinks(const Port& port, const MonitorOptions& monitor = {},
                                        const SurveyOptions& options = {});

}  // namespace madrigal
