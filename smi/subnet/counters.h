// The counters of many ports. CounterSweep, in ca/counter_sweep.h, reads them.
#pragma once

#include <functional>
#include <map>

#include "madrigal/mad/perf/counters.h"
#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal {

// A port that waits to send for less than this share of the time is merely busy.
inline constexpr double kCongestedShare = 0.02;

// What a node's performance agent has.
struct AgentFeatures {
  bool sums_ports = false;
  bool wide_traffic = false;
  bool wide_casts = false;  // The unicast and multicast counters.
  bool wide_errors = false;
  bool transmit_wait = false;
  bool qp1_dropped = false;
};

struct CounterValue {
  uint64_t value = 0;
  bool is_wide = false;       // It is from the 64-bit attribute.
  bool is_saturated = false;  // It has stopped at the most that its field holds.
};

struct PortReading {
  // From whichever attribute has it. If both do, the higher value counts, since ConnectX-7 counts
  // symbol errors only in 16 bits. Nothing if it was not read or the agent lacks it.
  std::optional<CounterValue> Find(const CounterField& counter) const;

  PortNumber port = 0;
  absl::Status status{};
  Instant time{};  // Of its last answer.
  AgentFeatures features{};
  std::optional<PortCounters> narrow{};
  std::optional<PortCountersExtended> wide{};
  // Only ReadDetails() asks for these.
  std::optional<absl::StatusOr<PortRcvErrorDetails>> receive_details{};
  std::optional<absl::StatusOr<PortXmitDiscardDetails>> discard_details{};
};

struct NodeReading {
  // For a report on the ports in `silent_to_limited_member`.
  static constexpr const char* kMembershipReason =
      "the local port is a limited member of its partition, which only full members answer";

  Guid node{};
  // Of asking what its agent has. After a failure the node's ports are not in `ports`.
  absl::Status status{};
  std::optional<ClassPortInfo> agent{};  // Only in the first sample in which it answers.
  std::optional<PortReading> sum{};      // Only with CounterRequest::wants_each_port.
  std::vector<PortReading> ports{};      // In the order of their numbers.
  // The end ports that never answered the local port as a limited member, each with the partition.
  std::map<PortNumber, uint16_t> silent_to_limited_member{};
};

using CounterSample = std::vector<NodeReading>;  // By node.

// The two functions run with the library's lock held, so they must be quick and call nothing of the
// library but PortReading::Find() and the look-ups in a map.
struct CounterRequest {
  bool errors = true;
  bool traffic = false;
  // By default each port that has a cable, or in a map that has no cables, such as the SA's, each
  // port that may have one.
  std::function<bool(PortRef)> includes{};
  // If set, an agent that can sum its ports is asked for that, and for each port only if this says
  // so.
  std::function<bool(const PortReading& sum)> wants_each_port{};
};

struct CountersToClear {
  bool errors = false;
  bool traffic = false;
};

}  // namespace madrigal
