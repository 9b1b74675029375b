// Writes the topology.conf of Slurm's tree plugin.
#pragma once

#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal::internal {

struct SlurmTopology {
  std::string text;
  std::vector<NodeIndex>
      unnamed_hosts;      // Left out, since their descriptions begin with no host name.
  size_t part_count = 0;  // Of the listed hosts' parts, which no cable between switches joins.
};

// A host's name is the first word of its adapter's description. One that has several adapters is
// listed under the first of their switches. A part in which no switch is above all hosts gets a
// made-up one.
SlurmTopology WriteSlurmTopology(const SubnetMap& map);

}  // namespace madrigal::internal
