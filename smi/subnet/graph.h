// A subnet's topology for other programs: a picture for Graphviz, and a topology.conf for Slurm.
#pragma once

#include "madrigal/smi/subnet/check.h"

namespace madrigal {

// In the DOT language. Switches stand in tiers, in as much detail as fits a screen. What the
// report's findings name is red and what its notes name is amber, and a legend tells both in words.
// Give it the map that came with the report, since its ports mean nothing in another.
std::string DrawSubnet(const SubnetMap& map, const CheckReport& report = {});

struct SlurmTopology {
  std::string text{};
  // These are left out, since their descriptions begin with no host name.
  std::vector<NodeIndex> unnamed_hosts{};
  size_t part_count = 0;  // Of the listed hosts' parts, which no cable between switches joins.
};

// For Slurm's tree plugin. A host's name is the first word of its adapter's description. One that
// has several adapters is listed under the first of their switches. A part in which no switch is
// above all hosts gets a made-up one.
SlurmTopology FormatSlurmTopology(const SubnetMap& map);

}  // namespace madrigal
