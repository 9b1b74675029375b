// Reads the counters of many ports.
#pragma once

#include <functional>
#include <map>

#include "madrigal/mad/perf/internal/counters.h"
#include "madrigal/smi/subnet/subnet_map.h"
#include "madrigal/smi/subnet/sweep/query_service.h"

namespace madrigal::internal {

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
  bool is_wide = false;
  bool is_saturated = false;
};

// One counter as the two attributes show it. Each is empty if it was not read or the agent lacks
// it.
struct CounterPair {
  // The 64-bit value, unless the other is higher: ConnectX-7 counts symbol errors only in 16 bits.
  std::optional<CounterValue> Higher() const;

  std::optional<CounterValue> narrow;
  std::optional<CounterValue> wide;
};

struct PortReading {
  CounterPair FindBoth(const Counter& counter) const;
  std::optional<CounterValue> Find(const Counter& counter) const {
    return FindBoth(counter).Higher();
  }

  PortNumber port = 0;
  absl::Status status;
  Instant time;  // Of its last answer.
  AgentFeatures features;
  std::optional<PortCounters> narrow;
  std::optional<PortCountersExtended> wide;
  // Only ReadDetails() asks for these.
  std::optional<absl::StatusOr<PortRcvErrorDetails>> receive_details;
  std::optional<absl::StatusOr<PortXmitDiscardDetails>> discard_details;
};

struct NodeReading {
  std::optional<ClassPortInfo> agent;  // Only in a reader's first sample.
  absl::Status status;                 // Of asking what its agent has.
  std::optional<PortReading> sum;
  std::vector<PortReading> ports;  // In the order of their numbers.
  // The end ports that never answered the local port as a limited member, each with the partition.
  std::map<PortNumber, uint16_t> silent_to_limited_member;
};

using CounterSample = std::vector<NodeReading>;  // By node.

struct CounterRequest {
  bool errors = true;
  bool traffic = false;
  std::function<bool(PortRef)> includes;
  // If set, an agent that can sum its ports is asked for that, and for each port only if this says
  // so.
  std::function<bool(const PortReading& sum)> is_worth_details;
  // If set, it is told how many questions are left when the answers stop coming. If it then says
  // so, the nodes that are left count as silent, without the wait for their timeouts.
  std::function<bool(uint64_t left)> gives_up;
};

// For one thread at a time. The query service and the map must outlast it.
class CounterReader {
 public:
  // `service_levels` is by LID, and 0 past its end. Without a `p_key`, one is chosen for each node.
  CounterReader(PerfQueryService& perf, const SubnetMap& map,
                std::vector<uint8_t> service_levels = {}, std::optional<uint16_t> p_key = {})
      : perf_(perf),
        map_(map),
        service_levels_(std::move(service_levels)),
        p_key_(p_key),
        features_(map.nodes.size()) {}

  // All block. Reading sends only Gets.
  absl::StatusOr<CounterSample> Read(const CounterRequest& request);
  // Adds the causes of the receive errors and of the discards, where `wants` that counter's.
  absl::Status ReadDetails(CounterSample& sample,
                           absl::FunctionRef<bool(const PortReading&, const Counter&)> wants);
  // Clears all that `sample` has read without error. Returns the ports that did not take it.
  absl::StatusOr<std::vector<std::pair<PortRef, absl::Status>>> Clear(const CounterSample& sample,
                                                                      bool errors, bool traffic);

  static constexpr const char* kMembershipReason =
      "the local port is a limited member of its partition, which only full members answer";

 private:
  class Reading;

  Address AddressOf(PortRef ref, const PortAttributes& local) const;
  // Runs a batch in which `visit` gets each reading that has no error, with its agent.
  template <typename Sample, typename Visit>
  absl::Status AskAgain(Sample& sample, Visit visit);

  PerfQueryService& perf_;
  const SubnetMap& map_;
  const std::vector<uint8_t> service_levels_;
  const std::optional<uint16_t> p_key_;
  std::vector<std::optional<AgentFeatures>> features_;  // By node, kept from sample to sample.
};

}  // namespace madrigal::internal
