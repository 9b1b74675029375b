#include "madrigal/ca/sim/manager/sm/routing.h"

#include <bit>

#include "madrigal/al/trace/internal/point.h"

namespace madrigal::internal {
namespace {

using SwitchIndex = uint32_t;
constexpr SwitchIndex kNotRouted = UINT32_MAX;

struct Switch {
  struct Trunk {
    PortNumber port;
    SwitchIndex neighbor;
  };
  struct Delivery {
    uint16_t lid;
    PortNumber port;
  };

  NodeIndex node;
  std::vector<Trunk> trunks;
  std::vector<Delivery> deliveries;  // Its own LIDs and those of its hosts.
};

class Router {
 public:
  Router(SimSubnet& subnet, const std::vector<PortRef>& end_ports)
      : subnet_(subnet), index_of_(subnet.node_count(), kNotRouted) {
    for (const PortRef port : end_ports) {
      if (!subnet.node(port.node).is_switch()) continue;
      index_of_[port.node] = static_cast<SwitchIndex>(switches_.size());
      switches_.push_back({port.node});
    }
    for (Switch& each : switches_) FindTrunks(each);
    for (const PortRef port : end_ports) AddDeliveries(port);
  }

  void Run() {
    distances_.resize(switches_.size() * switches_.size());
    for (size_t first = 0; first < switches_.size(); first += 64) MeasureDistancesTo(first);
    for (SwitchIndex index = 0; index < switches_.size(); ++index) WriteTable(index);
  }

 private:
  void FindTrunks(Switch& from) const {
    for (PortNumber port = 1; port <= subnet_.node(from.node).port_count(); ++port) {
      const PortRef peer = subnet_.LinkedPeerOf({from.node, port});
      if (peer && index_of_[peer.node] != kNotRouted)
        from.trunks.push_back({port, index_of_[peer.node]});
    }
  }

  void AddDeliveries(PortRef end_port) {
    const PortRef last_hop = end_port.port == 0 ? end_port : subnet_.PeerOf(end_port);
    const PortData& port = subnet_.port(end_port);
    if (index_of_[last_hop.node] == kNotRouted) return;
    for (uint16_t lid = Raw(port.lid()); port.Owns(Lid{lid}); ++lid) {
      switches_[index_of_[last_hop.node]].deliveries.push_back({lid, last_hop.port});
      top_lid_ = std::max(top_lid_, lid);
    }
  }

  uint8_t* DistancesFrom(SwitchIndex from) { return &distances_[from * switches_.size()]; }

  // A breadth-first search from 64 switches at once, with one bit for each.
  void MeasureDistancesTo(size_t first) {
    std::vector<uint64_t> seen(switches_.size());
    for (size_t bit = 0; bit < 64 && first + bit < seen.size(); ++bit)
      seen[first + bit] = uint64_t{1} << bit;
    std::vector<uint64_t> before;
    for (uint8_t distance = 1; seen != before; ++distance) {
      before = seen;
      for (SwitchIndex index = 0; index < seen.size(); ++index) {
        for (const Switch::Trunk& trunk : switches_[index].trunks)
          seen[index] |= before[trunk.neighbor];
        for (uint64_t fresh = seen[index] & ~before[index]; fresh != 0; fresh &= fresh - 1) {
          DistancesFrom(index)[first + static_cast<size_t>(std::countr_zero(fresh))] = distance;
        }
      }
    }
  }

  void WriteTable(SwitchIndex index) {
    NodeState& node = subnet_.node(switches_[index].node);
    node.switch_info.Set(SwitchInfo::kLinearFdbTop, Lid{top_lid_});
    node.linear_forwarding.assign(top_lid_ + 1U, LinearForwardingTable::kNoRoute);
    PortNumber* const table = node.linear_forwarding.data();
    std::vector<std::pair<const uint8_t*, PortNumber>> trunks;
    for (const auto& trunk : switches_[index].trunks)
      trunks.emplace_back(DistancesFrom(trunk.neighbor), trunk.port);
    std::array<PortNumber, 256> shortest{};
    size_t turn = 0;
    for (SwitchIndex target = 0; target < switches_.size(); ++target) {
      const uint8_t distance = DistancesFrom(index)[target];
      size_t count = 0;
      for (const auto& [distances, port] : trunks) {
        shortest[count] = port;
        count += distances[target] < distance ? 1 : 0;
      }
      if (count > 0) turn %= count;
      for (const Switch::Delivery& delivery : switches_[target].deliveries) {
        table[delivery.lid] = target == index ? delivery.port : shortest[turn];
        if (++turn >= count) turn = 0;
      }
    }
  }

  SimSubnet& subnet_;
  std::vector<SwitchIndex> index_of_;  // By node.
  std::vector<Switch> switches_;
  // A byte is enough, since every switch is within 63 hops of the manager.
  std::vector<uint8_t> distances_;
  uint16_t top_lid_ = 0;
};

}  // namespace

void RouteShortestPaths(SimSubnet& subnet, const std::vector<PortRef>& end_ports) {
  TRACE_CALL(kSmi);
  Router(subnet, end_ports).Run();
}

}  // namespace madrigal::internal
