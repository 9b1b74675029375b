// Who is in which partition, as a manager is told.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "madrigal/ca/sim/model/sim_subnet.h"
#include "madrigal/mad/wire/sa.h"

namespace madrigal::internal {

struct PartitionRule {
  size_t order = 0;  // Of two rules that cover a port, the later decides.
  bool is_full = false;
  bool comes_first = false;  // In the port's table.
};

struct Partition {
  std::string name;
  // For the ports of each type of node, and for the manager's own.
  std::map<NodeType, PartitionRule> by_type;
  std::optional<PartitionRule> for_manager;
  absl::flat_hash_map<Guid, PartitionRule> by_guid;
};

struct PartitionPlan {
  std::map<uint16_t, Partition> partitions;  // By number.
  std::vector<McMemberRecord> groups;        // These exist with no member.
  std::vector<std::string> warnings;
};

// Writes the end port's P_Key table, and makes the switch port that it faces enforce the same.
void ApplyPartitions(const PartitionPlan& plan, SimSubnet& subnet, PortRef end_port,
                     bool is_manager);

// Gives the switch port that faces the end port that port's keys, if it enforces any.
void GuardWithOwnKeys(SimSubnet& subnet, PortRef end_port);

// A switch's port that guarded a host, and now leads to a switch, must carry every partition.
void UnguardNewTrunks(SimSubnet& subnet, NodeIndex index);

std::vector<PortRef> PortsWithTooManyKeys(const PartitionPlan& plan, const SimSubnet& subnet);

}  // namespace madrigal::internal
