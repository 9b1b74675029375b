#include "madrigal/smi/subnet/routing/path_walker.h"

#include <map>
#include <ranges>

#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/smi/subnet/map/table_walk.h"

namespace madrigal::internal {

PortNumbering::PortNumbering(const SubnetMap& map) : firsts_{0} {
  for (const SubnetNode& node : map.nodes)
    firsts_.push_back(firsts_.back() + static_cast<uint32_t>(node.ports.size()));
}

PortRef PortNumbering::PortAt(uint32_t number) const {
  const auto first = std::ranges::upper_bound(firsts_, number) - 1;
  return {static_cast<NodeIndex>(first - firsts_.begin()),
          static_cast<PortNumber>(number - *first)};
}

PathWalker::PathWalker(const SubnetMap& map, const ForwardingTables& tables,
                       std::span<const PortRef> sources)
    : map_(map), tables_(tables), numbering_(map), visits_(map.nodes.size()) {
  for (const SubnetNode& node : map.nodes) {
    is_switch_.push_back(node.is_switch() ? 1 : 0);
    last_ports_.push_back(static_cast<uint8_t>(node.ports.size() - 1));
    for (const SubnetPort& port : node.ports) {
      const bool is_active = StateOf(port).value_or(PortState::kActive) == PortState::kActive;
      peers_.push_back(is_active ? port.peer : PortRef());
    }
  }
  std::map<NodeIndex, uint32_t> counts;
  for (const PortRef source : sources) {
    if (IsSwitch(PeerOf(source))) ++counts[PeerOf(source).node];
  }
  starts_.assign(counts.begin(), counts.end());
}

PortRef PathWalker::OutputOf(NodeIndex node, Lid lid) const {
  const PortNumber port = tables_.Entry(node, lid).value_or(0);
  return {node, port <= last_ports_[node] ? port : PortNumber{0}};
}

bool PathWalker::IsArrival(PortRef at, const Destination& destination) const {
  return at && AreOneEndPort(map_, at, destination.port);
}

void PathWalker::AddHopsFrom(NodeIndex start, const Destination& destination) {
  PortRef at{start, 0};
  trail_.clear();
  while (IsSwitch(at) && visits_[at.node].walk != walk_) {
    visits_[at.node] = {walk_};
    at = PeerOf(trail_.emplace_back(OutputOf(at.node, destination.lid)));
  }
  // After a loop the switch that was reached has no hop yet.
  uint32_t next = IsSwitch(at) ? visits_[at.node].hop : Hop::kNone;
  const bool arrives = next != Hop::kNone ? hops_[next].arrives : IsArrival(at, destination);
  for (const PortRef out : std::views::reverse(trail_)) {
    hops_.push_back({.out = out, .next = next, .arrives = arrives});
    next = visits_[out.node].hop = static_cast<uint32_t>(hops_.size() - 1);
  }
}

std::span<const PathWalker::Hop> PathWalker::HopsTo(const Destination& destination) {
  ++walk_;
  destination_ = destination;
  hops_.clear();
  const NodeIndex own_switch = PeerOf(destination.port).node;
  for (const auto& [start, source_count] : starts_) {
    const uint32_t count = source_count - (start == own_switch ? 1 : 0);
    if (count == 0) continue;
    AddHopsFrom(start, destination);
    hops_[visits_[start].hop].path_count += count;
  }
  for (const Hop& hop : std::views::reverse(hops_)) {
    if (hop.next != Hop::kNone) hops_[hop.next].path_count += hop.path_count;
  }
  return hops_;
}

bool PathWalker::Arrives(PortRef source) const {
  if (source == destination_.port) return false;
  const PortRef first = PeerOf(source);
  if (!IsSwitch(first)) return IsArrival(first, destination_);
  return hops_[visits_[first.node].hop].arrives;
}

void PathWalker::Follow(PortRef source, const Destination& destination,
                        std::vector<PortRef>& outs) const {
  outs.clear();
  PortRef at = PeerOf(source);
  while (IsSwitch(at) && outs.size() < kForwardingHopsMax)
    at = PeerOf(outs.emplace_back(OutputOf(at.node, destination.lid)));
  if (!IsArrival(at, destination)) outs.clear();
}

}  // namespace madrigal::internal
