#include "madrigal/tools/replay/story/topology.h"

#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/smi/subnet/map/table_walk.h"

namespace madrigal::replay {
namespace {

using namespace internal;

struct SavedRoutes {
  bool IsSwitch(NodeIndex node) const { return saved.topology.map().nodes[node].is_switch(); }
  bool IsDestination(PortRef at) const { return at.node == to.node; }
  std::optional<PortNumber> OutputPort(NodeIndex node) const {
    const auto& table = saved.nodes[node].linear_forwarding;
    const size_t lid = Raw(saved.topology.map().end_port(to).lid);
    return table && lid < table->size() ? std::optional((*table)[lid]) : std::nullopt;
  }

  const Snapshot& saved;
  PortRef to;
};

PortRef PeerOf(const SubnetMap& map, PortRef port) {
  return port.port < map.nodes[port.node].ports.size() ? map.port(port).peer : PortRef();
}

}  // namespace

Topology::Topology(SubnetSnapshot saved, const NameMap& names)
    : saved_(std::move(SnapshotAccess::StateOf(saved))), names_(map(), names) {
  for (const PortRef ref : EndPortsOf(map())) {
    const SubnetPort& port = map().port(ref);
    if (port.guid != Guid{0}) by_guid_.try_emplace(port.guid, ref);
    for (unsigned offset = 0; IsUnicast(port.lid) && offset < 1U << (port.lmc & 7); ++offset)
      by_lid_.try_emplace(Lid{static_cast<uint16_t>(Raw(port.lid) + offset)}, ref);
  }
  for (NodeIndex node = 0; node < map().nodes.size(); ++node) {
    if (map().nodes[node].guid != Guid{0})
      by_guid_.try_emplace(map().nodes[node].guid, PortRef{node});
  }
}

PortRef Topology::PortWith(Guid guid) const {
  const auto known = by_guid_.find(guid);
  return known != by_guid_.end() ? known->second : PortRef();
}

PortRef Topology::PortWith(Lid lid) const {
  const auto known = by_lid_.find(lid);
  return known != by_lid_.end() ? known->second : PortRef();
}

std::string Topology::NameOf(PortRef port) const {
  const std::string& name = names_.NameOf(port.node);
  const bool has_port = port.port != 0 && (port.port >= map().nodes[port.node].ports.size() ||
                                           NeedsPortNumber(map(), port));
  return has_port ? fmt::format("{} port {}", name, port.port) : name;
}

Topology::Walk Topology::Follow(NodeIndex origin, std::string_view route) const {
  Walk walk{.end = {origin}};
  const std::vector<std::string_view> hops = Split(route, ',');
  for (size_t hop = 1; hop < hops.size() && walk.end; ++hop) {
    const uint64_t number = ParseNumber(hops[hop]).value_or(0);
    const bool forwards = hop == 1 || map().nodes[walk.end.node].is_switch();
    if (!forwards || number - 1 >= UINT8_MAX) return {walk.exits};
    walk.exits.push_back({walk.end.node, static_cast<PortNumber>(number)});
    walk.end = PeerOf(map(), walk.exits.back());
  }
  if (walk.end && map().nodes[walk.end.node].is_switch()) walk.end.port = 0;
  return walk;
}

std::vector<PortRef> Topology::ExitsBetween(PortRef from, PortRef to) const {
  std::vector<PortRef> exits;
  if (!saved_.has_state()) return exits;
  WalkPosition position{from};
  const WalkEnd end = WalkTables(SavedRoutes{saved_, to}, position, [&](PortRef exit) {
    exits.push_back(exit);
    return PeerOf(map(), exit);
  });
  return end == WalkEnd::kArrived ? exits : std::vector<PortRef>();
}

}  // namespace madrigal::replay
