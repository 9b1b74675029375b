// A subnet's forwarding tables, and how the traffic among some hosts shares its links. The calls in
// ca/survey.h give both.
#pragma once

#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal {

// A node on a route. TraceRoute(), in ca/diagnosis.h, gives them.
struct RouteStop {
  PortNumber left_by = 0;  // The port of the stop before.
  PortNumber came_in_by = 0;
  NodeInfo node{};
  std::string description{};  // Any bytes.
  PortInfo end_port{};

  bool is_switch() const { return node.Get(NodeInfo::kNodeType) == NodeType::kSwitch; }
};

// One switch's linear forwarding table.
struct SwitchRoutes {
  NodeIndex node = 0;
  // The output port by LID, up to the table's top, with LinearForwardingTable::kNoRoute for none.
  // An entry that the switch did not give is empty.
  std::vector<std::optional<PortNumber>> ports{};
  bool is_whole = true;  // Otherwise entries are empty, or the top is not known and there are none.
};

// A path leads from one of the hosts' ports to the base LID of another, by the forwarding tables.
struct PathCounts {
  // One direction of a cable.
  struct Link {
    PortRef from{};
    uint64_t path_count = 0;
    uint32_t destination_count = 0;
  };

  // The links from one tier to another. Hosts are tier 0, and their switches tier 1. The links that
  // carry nothing count too, if a link beside them on the lower switch carries a path.
  struct Tier {
    uint32_t from = 0;
    uint32_t to = 0;
    uint32_t link_count = 0;
    uint32_t idle_count = 0;
    uint64_t paths_min = 0;
    uint64_t paths_max = 0;
    double paths_mean = 0;
  };

  std::vector<PortRef> ports{};     // Of the hosts.
  std::vector<PortRef> left_out{};  // Their ports that are not Active or have no LID to themselves.
  uint64_t path_count = 0;          // Of those that arrive. Only these count on the links.
  uint64_t broken_path_count = 0;   // The tables do not lead there, or could not be read.
  std::vector<Link> links{};        // Those that carry a path, most shared first.
  std::vector<Tier> tiers{};        // In the order in which a path passes them.
};

}  // namespace madrigal
