// What the embedded fabric's nodes do with a datagram: what firmware would, and then what a kernel
// would for the ALs that sit on the node. Used with the loop's lock held.
#pragma once

#include <map>
#include <set>

#include "madrigal/al/provider/provider.h"
#include "madrigal/ca/sim/node/traps.h"

namespace madrigal::internal {

// One open queue pair on a node.
class Endpoint : public ListNode<Endpoint> {
 public:
  virtual void Deliver(const Datagram& datagram) = 0;

  PortNumber port = 0;
  uint32_t qp = 0;
  uint32_t client = 0;  // The upper half of its requests' TIDs.
  std::vector<MethodRegistration> registrations;
  // Of a datagram QP.
  uint32_t q_key = 0;
  uint16_t p_key = kDefaultPKey;
  std::set<std::pair<Gid, Lid>> groups;

 protected:
  ~Endpoint() = default;
};

// One open adapter on a node.
struct DeviceWatcher : ListNode<DeviceWatcher> {
  explicit DeviceWatcher(DeviceListener& listener) : listener(listener) {}

  DeviceListener& listener;
};

class Nodes final : private Network::Receiver {
 public:
  Nodes(std::shared_ptr<EventLoop> loop, SubnetMapBuilder topology, uint64_t seed);

  EventLoop& loop() const { return *loop_; }
  SimSubnet& subnet() { return subnet_; }
  Network& network() { return network_; }

  // Each leaves again when it is destroyed.
  void Attach(NodeIndex node, Endpoint& endpoint);
  void Attach(NodeIndex node, DeviceWatcher& watcher) { hosts_[node].watchers.PushBack(watcher); }
  bool IsRegistered(PortRef port, uint32_t qp, const MethodRegistration& registration);

  // The key in the port's table that lets in a packet with `p_key`, and that the reply carries.
  std::optional<uint16_t> PKeyToReceive(PortRef port, uint16_t p_key) const;
  // The port's own `p_key`, or else its other kind of membership in that partition.
  absl::StatusOr<uint16_t> PKeyToSend(PortRef port, uint16_t p_key) const;
  uint32_t NextQpNumber() { return ++last_qp_number_; }

  void Notify(PortRef port, DeviceEvent event);
  void NotifyAllOfChange();

  void SetCablePlugged(PortRef port, bool plugged);
  bool IsRemoved(NodeIndex node) const { return removed_.contains(node); }
  void SetRemoved(NodeIndex node, bool removed);
  void SetSilent(NodeIndex node, bool silent);
  // Takes the link down and lets it come up again, if it can.
  void Retrain(PortRef port, PhysicalState from = PhysicalState::kNoChange);
  bool HasManager(PortRef port) const;
  void SetHasManager(PortRef port, bool has_manager);

 private:
  // The software on a node. Most nodes have none.
  struct Host {
    List<Endpoint> endpoints;
    List<DeviceWatcher> watchers;
  };

  void OnArrival(PortRef at, Datagram& datagram) override;
  void RunSma(PortRef at, Datagram& datagram);
  void RunPma(PortRef at, Datagram& datagram);
  void DeliverToDatagramQps(PortRef port, const Datagram& datagram);
  void TakeLinkDown(PortRef port, PhysicalState state = PhysicalState::kNoChange);
  void TrainLink(PortRef port);
  void AnnounceLinkChange(PortRef port, DeviceEvent event);
  Endpoint* FindEndpoint(PortRef port, const Datagram& datagram);
  void SendBack(PortRef port, Datagram& datagram);

  const std::shared_ptr<EventLoop> loop_;
  SimSubnet subnet_;
  Network network_;
  Traps traps_{*loop_, subnet_, network_};
  std::set<PortRef> unplugged_;  // Both ends of each such cable.
  std::set<NodeIndex> removed_;
  std::set<NodeIndex> silent_;
  uint32_t last_qp_number_ = 0xFF;
  std::map<NodeIndex, Host> hosts_;
  uint32_t last_client_ = 0;
};

}  // namespace madrigal::internal
