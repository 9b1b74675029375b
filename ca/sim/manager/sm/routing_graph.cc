#include "madrigal/ca/sim/manager/sm/routing_graph.h"

#include <bit>

namespace madrigal::internal {

RoutingGraph::RoutingGraph(const SimSubnet& subnet, const std::vector<PortRef>& end_ports,
                           PortState least_state)
    : index_of_(subnet.node_count(), kNoSwitch) {
  for (const PortRef port : end_ports) {
    if (!subnet.node(port.node).is_switch()) continue;
    index_of_[port.node] = static_cast<SwitchIndex>(switches_.size());
    switches_.push_back({port.node});
  }
  for (Switch& each : switches_) FindTrunks(subnet, each, least_state);
  for (const PortRef port : end_ports) AddDeliveries(subnet, port);
  distances_.resize((switches_.size() + kGroupSize - 1) / kGroupSize);
  cost_ = trunk_count_ + end_ports.size();
}

void RoutingGraph::FindTrunks(const SimSubnet& subnet, Switch& from, PortState least_state) {
  for (PortNumber port = 1; port <= subnet.node(from.node).port_count(); ++port) {
    const PortRef peer = subnet.LinkedPeerOf({from.node, port});
    if (!peer || index_of_[peer.node] == kNoSwitch) continue;
    if (least_state > PortState::kInit &&
        std::min(subnet.port({from.node, port}).state(), subnet.port(peer).state()) < least_state)
      continue;
    from.trunks.push_back({port, index_of_[peer.node]});
  }
  trunk_count_ += from.trunks.size();
}

void RoutingGraph::AddDeliveries(const SimSubnet& subnet, PortRef end_port) {
  const PortRef last_hop = end_port.port == 0 ? end_port : subnet.PeerOf(end_port);
  const PortData& port = subnet.port(end_port);
  if (!last_hop || index_of_[last_hop.node] == kNoSwitch) return;
  for (uint16_t lid = Raw(port.lid()); IsUnicast(Lid{lid}) && port.Owns(Lid{lid}); ++lid) {
    switches_[index_of_[last_hop.node]].deliveries.push_back({lid, last_hop.port});
    if (lid >= last_hops_.size()) last_hops_.resize(lid + 1U);
    last_hops_[lid] = last_hop;
  }
}

SwitchIndex RoutingGraph::NeighborAt(SwitchIndex index, PortNumber port) const {
  const std::vector<Trunk>& trunks = switches_[index].trunks;
  const auto trunk = std::ranges::lower_bound(trunks, port, {}, &Trunk::port);
  return trunk != trunks.end() && trunk->port == port ? trunk->neighbor : kNoSwitch;
}

const uint8_t* RoutingGraph::DistancesTo(SwitchIndex target) {
  const std::vector<uint8_t>& rows = distances_[target / kGroupSize];
  if (rows.empty()) MeasureGroup(target / kGroupSize);
  return &rows[target % kGroupSize * switches_.size()];
}

// A breadth-first search from 64 switches at once, with one bit for each.
void RoutingGraph::MeasureGroup(size_t group) {
  const size_t count = switches_.size();
  std::vector<uint8_t>& rows = distances_[group];
  rows.assign(kGroupSize * count, kUnreachable);
  std::vector<uint64_t> seen(count);
  for (size_t bit = 0; bit < kGroupSize && group * kGroupSize + bit < count; ++bit) {
    seen[group * kGroupSize + bit] = uint64_t{1} << bit;
    rows[bit * count + group * kGroupSize + bit] = 0;
  }
  std::vector<uint64_t> before;
  for (uint8_t distance = 1; seen != before && distance < kUnreachable; ++distance) {
    before = seen;
    for (SwitchIndex index = 0; index < count; ++index) {
      for (const Trunk& trunk : switches_[index].trunks) seen[index] |= before[trunk.neighbor];
      for (uint64_t fresh = seen[index] & ~before[index]; fresh != 0; fresh &= fresh - 1)
        rows[static_cast<size_t>(std::countr_zero(fresh)) * count + index] = distance;
    }
    cost_ += trunk_count_ / 8;
  }
}

}  // namespace madrigal::internal
