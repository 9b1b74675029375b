// What the embedded fabric's nodes do with a datagram: what firmware would, and then what a kernel
// would for the ALs that sit on the node. Used with the loop's lock held.
#pragma once

#include <map>
#include <set>

#include "madrigal/al/provider/provider.h"
#include "madrigal/ca/sim/node/agent_faults.h"
#include "madrigal/ca/sim/node/cabling.h"
#include "madrigal/ca/sim/node/port_errors.h"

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

// The software adapters' QPs, as far as MADs reach them.
class DatagramTaker {
 public:
  virtual ~DatagramTaker() = default;
  virtual void Take(PortRef port, const Datagram& datagram) = 0;
};

class Nodes final : public Network::Receiver {
 public:
  Nodes(std::shared_ptr<EventLoop> loop, SimSubnet subnet, uint64_t seed);

  EventLoop& loop() const { return *loop_; }
  SimSubnet& subnet() { return subnet_; }
  Network& network() { return network_; }
  Cabling& cabling() { return cabling_; }
  AgentFaults& agent_faults() { return agent_faults_; }
  PortErrors& port_errors() { return port_errors_; }
  uint64_t seed() const { return seed_; }
  // Empty until BurstRouter::Of() fills it.
  std::unique_ptr<DatagramTaker>& burst_router() { return burst_router_; }

  // Each leaves again when it is destroyed.
  void Attach(NodeIndex node, Endpoint& endpoint);
  void Attach(NodeIndex node, DeviceWatcher& watcher) { hosts_[node].watchers.PushBack(watcher); }
  bool IsRegistered(PortRef port, uint32_t qp, const MethodRegistration& registration);

  // The key in the port's table that lets in a packet with `p_key`, and that the reply carries.
  std::optional<uint16_t> PKeyToReceive(PortRef port, uint16_t p_key) const;
  // The port's own `p_key`, or else its other kind of membership in that partition.
  absl::StatusOr<uint16_t> PKeyToSend(PortRef port, uint16_t p_key) const;
  // One series serves the whole fabric, and comes round after 2^24.
  uint32_t NextQpNumber();

  void OnFault(ForwardingResult::Fault fault, PortRef at, const Datagram& datagram) override;

  void Notify(PortRef port, DeviceEvent event);
  void NotifyAllOfChange();

  bool IsRemoved(NodeIndex node) const { return cabling_.IsRemoved(node); }
  bool HasManager(PortRef port) const;
  void SetHasManager(PortRef port, bool has_manager);
  // A snapshot's other managers do no more than tell their SMInfo, until a real one takes the port.
  void AddSavedManager(PortRef port, const SmInfo& info) { saved_managers_[port] = info; }
  // Takes away the one on `port`, if there is one.
  void RemoveSavedManager(PortRef port);

 private:
  // The software on a node. Most nodes have none.
  struct Host {
    List<Endpoint> endpoints;
    List<DeviceWatcher> watchers;
  };

  void OnArrival(PortRef at, Datagram& datagram) override;
  // Both return whether the datagram goes on.
  bool PassPartitionCheck(PortRef port, Datagram& datagram);
  bool PassAgentFaults(PortRef at, Datagram& datagram);
  void RunSma(PortRef at, Datagram& datagram);
  void RunPma(PortRef at, Datagram& datagram);
  void AnswerUnclaimed(PortRef at, Datagram& datagram);
  void DeliverToDatagramQps(PortRef port, const Datagram& datagram);
  Endpoint* FindEndpoint(PortRef port, const Datagram& datagram);
  void SendBack(PortRef port, Datagram& datagram);

  const std::shared_ptr<EventLoop> loop_;
  const uint64_t seed_;
  SimSubnet subnet_;
  Network network_;
  Traps traps_{*loop_, subnet_, network_};
  Cabling cabling_{subnet_, network_.cables(), traps_, std::bind_front(&Nodes::Notify, this)};
  PortErrors port_errors_{subnet_, traps_};
  AgentFaults agent_faults_;
  std::map<PortRef, SmInfo> saved_managers_;
  uint32_t qp_count_ = 0;
  std::map<NodeIndex, Host> hosts_;
  uint32_t last_client_ = 0;
  std::unique_ptr<DatagramTaker> burst_router_;
};

}  // namespace madrigal::internal
