// All that a monitor knows at one moment. It is plain data, and its copies share the large parts.
#pragma once

#include <map>

#include "madrigal/smi/subnet/monitor/port_status.h"
#include "madrigal/smi/subnet/sweep/query_batch.h"

namespace madrigal::internal {

struct SweepRecord {
  Duration interval{};
  uint64_t count = 0;
  uint64_t failures = 0;
  std::optional<Instant> last_success;  // When it ended.
  Duration last_duration{};
  absl::Status last_status;
};

// The ports that say that they run a subnet manager, by what the manager answers.
struct ManagerCensus {
  struct Master {
    PortLabel port;
    Lid lid{};
  };

  std::vector<Master> masters;
  size_t standby_count = 0;  // With those that are discovering or not active.
  size_t silent_count = 0;
};

struct NodeFirmware {
  std::shared_ptr<const NodeLabel> node;
  uint16_t device_id = 0;
  std::string psid;
  std::string version;
};

// The links that the traffic among some hosts crosses.
struct HostLinks {
  absl::Status status;
  std::vector<PortKey> senders;  // In order.
  uint64_t broken_path_count = 0;
};

struct MonitorSnapshot {
  bool has_swept() const { return topology.count > 0 || !blindness.ok(); }

  uint64_t revision = 0;  // It rises whenever the ports or the hosts' links may have changed.
  // Why the monitor cannot map the subnet or read its counters.
  absl::Status blindness;
  bool sees_beyond_local_port = false;
  std::optional<bool> local_link_is_up;
  PortKey local_port;

  std::shared_ptr<const PortList> ports = std::make_shared<PortList>();
  size_t node_count = 0;
  size_t gap_count = 0;
  size_t unread_port_count = 0;           // Of the Active ones.
  std::optional<ManagerCensus> managers;  // Nothing if they could not be asked.
  uint64_t master_change_count = 0;
  std::shared_ptr<const std::vector<NodeFirmware>> firmware =
      std::make_shared<std::vector<NodeFirmware>>();
  std::map<std::string, std::shared_ptr<const HostLinks>> host_links;  // By list of hosts.

  SweepRecord topology;
  SweepRecord counters;
  // Of the monitor's own requests.
  uint64_t sent = 0;
  uint64_t retries = 0;
  uint64_t timeouts = 0;
  LatencyHistogram latencies;
};

}  // namespace madrigal::internal
