#include "madrigal/ca/sim/node/cabling.h"

namespace madrigal::internal {

void Cabling::Connect(PortRef one, PortRef other) {
  subnet_.AddCable(one, other);
  TrainLink(one);
}

void Cabling::Remove(PortRef end) {
  TakeLinkDown(end);
  unplugged_.erase(end);
  unplugged_.erase(subnet_.PeerOf(end));
  conditions_.Forget(end);
  subnet_.RemoveCable(end);
}

void Cabling::Move(PortRef end, PortRef to) {
  const PortRef fixed = subnet_.PeerOf(end);
  const LinkRate rate = subnet_.CableRateOf(end);
  const double loss = conditions_.LossOf(end);
  Remove(end);
  subnet_.AddCable(fixed, to);
  subnet_.LimitCable(to, rate);
  conditions_.SetLoss(to, loss);
  TrainLink(to);
}

void Cabling::SetPlugged(PortRef end, bool plugged) {
  for (const PortRef each : {end, subnet_.PeerOf(end)}) {
    if (plugged) unplugged_.erase(each);
    if (!plugged) unplugged_.insert(each);
  }
  if (plugged) {
    TrainLink(end);
  } else {
    TakeLinkDown(end);
  }
}

void Cabling::SetRemoved(NodeIndex node, bool removed) {
  if (removed ? !removed_.insert(node).second : removed_.erase(node) == 0) return;
  if (removed) notify_({node, 1}, DeviceEvent::kRemoved);
  for (PortNumber port = 1; port <= subnet_.node(node).port_count(); ++port) {
    if (removed) {
      TakeLinkDown({node, port});
    } else {
      TrainLink({node, port});
    }
  }
}

void Cabling::Retrain(PortRef port, PhysicalState from) {
  TakeLinkDown(port, from);
  TrainLink(port);
}

void Cabling::TakeLinkDown(PortRef port, PhysicalState state) {
  const bool was_up = subnet_.port(port).link_up();
  conditions_.CatchUp(port.node);
  subnet_.TakeLinkDown(port, state);
  if (was_up) AnnounceLinkChange(port, DeviceEvent::kPortDown);
}

void Cabling::TrainLink(PortRef port) {
  const bool possible =
      !unplugged_.contains(port) && !IsRemoved(port.node) && !IsRemoved(subnet_.PeerOf(port).node);
  conditions_.CatchUp(port.node);
  if (possible && subnet_.Train(port)) AnnounceLinkChange(port, DeviceEvent::kPortChanged);
}

// A switch tells the manager, and an adapter tells its host.
void Cabling::AnnounceLinkChange(PortRef port, DeviceEvent event) {
  for (const PortRef end : {port, subnet_.PeerOf(port)}) {
    if (end && subnet_.node(end.node).is_switch()) {
      traps_.RaiseLinkChange(end.node);
    } else if (end) {
      notify_(end, event);
    }
  }
}

}  // namespace madrigal::internal
