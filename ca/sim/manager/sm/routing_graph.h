// The switches that a manager reaches, as routing sees them at one moment.
#pragma once

#include "madrigal/ca/sim/model/sim_subnet.h"

namespace madrigal::internal {

using SwitchIndex = uint32_t;
inline constexpr SwitchIndex kNoSwitch = UINT32_MAX;

class RoutingGraph {
 public:
  // A link between two switches.
  struct Trunk {
    PortNumber port;
    SwitchIndex neighbor;
  };
  struct Delivery {
    uint16_t lid;
    PortNumber port;
  };
  struct Switch {
    NodeIndex node;
    std::vector<Trunk> trunks;         // By port.
    std::vector<Delivery> deliveries;  // Its own LIDs and those of its hosts.
  };

  // A byte is enough for a distance, since every switch is within 63 hops of the manager.
  static constexpr uint8_t kUnreachable = UINT8_MAX;

  // `end_ports` have their LIDs. A trunk counts if both its ends are in `least_state` or later.
  RoutingGraph(const SimSubnet& subnet, const std::vector<PortRef>& end_ports,
               PortState least_state = PortState::kInit);

  const std::vector<Switch>& switches() const { return switches_; }
  SwitchIndex IndexOf(NodeIndex node) const { return index_of_[node]; }
  // By LID up to the highest in use: the switch's port by which the LID's packets arrive, if any.
  const std::vector<PortRef>& last_hops() const { return last_hops_; }
  SwitchIndex NeighborAt(SwitchIndex index, PortNumber port) const;

  // By switch. They are measured when they are first wanted, which adds to the cost.
  const uint8_t* DistancesTo(SwitchIndex target);
  // For Steps: what the work since the last call has cost.
  size_t TakeCost() { return std::exchange(cost_, 0); }

 private:
  static constexpr size_t kGroupSize = 64;

  void FindTrunks(const SimSubnet& subnet, Switch& from, PortState least_state);
  void AddDeliveries(const SimSubnet& subnet, PortRef end_port);
  void MeasureGroup(size_t group);

  std::vector<SwitchIndex> index_of_;  // By node.
  std::vector<Switch> switches_;
  std::vector<PortRef> last_hops_{1};
  std::vector<std::vector<uint8_t>> distances_;  // For each group of targets, a row for each.
  size_t trunk_count_ = 0;
  size_t cost_ = 0;
};

}  // namespace madrigal::internal
