// The cables as a person handles them, and the news of each link that goes down or comes up.
#pragma once

#include <set>

#include "madrigal/al/provider/provider.h"
#include "madrigal/ca/sim/node/traps.h"

namespace madrigal::internal {

class Cabling {
 public:
  using NotifyHost = std::function<void(PortRef port, DeviceEvent event)>;

  Cabling(SimSubnet& subnet, CableConditions& conditions, Traps& traps, NotifyHost notify)
      : subnet_(subnet), conditions_(conditions), traps_(traps), notify_(std::move(notify)) {}

  // Both ports must be free.
  void Connect(PortRef one, PortRef other);
  // These need a port with a cable.
  void Remove(PortRef end);
  // The cable stays as slow and as flaky as it was. `to` must be free.
  void Move(PortRef end, PortRef to);
  void SetPlugged(PortRef end, bool plugged);

  // Takes the link down and lets it come up again, if it can.
  void Retrain(PortRef port, PhysicalState from = PhysicalState::kNoChange);
  bool IsRemoved(NodeIndex node) const { return removed_.contains(node); }
  void SetRemoved(NodeIndex node, bool removed);

 private:
  void TakeLinkDown(PortRef port, PhysicalState state = PhysicalState::kNoChange);
  void TrainLink(PortRef port);
  void AnnounceLinkChange(PortRef port, DeviceEvent event);

  SimSubnet& subnet_;
  CableConditions& conditions_;
  Traps& traps_;
  const NotifyHost notify_;
  std::set<PortRef> unplugged_;  // Both ends of each such cable.
  std::set<NodeIndex> removed_;
};

}  // namespace madrigal::internal
