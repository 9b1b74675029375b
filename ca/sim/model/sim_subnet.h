// A topology brought to life: every node's agent data, and the cables between them.
#pragma once

#include "madrigal/smi/agent/node_state.h"
#include "madrigal/smi/subnet/map/builder.h"

namespace madrigal::internal {

class SimSubnet {
 public:
  // As after power-on: each cabled port is in Init at the topology's rate, with no LID or route.
  // The last `stand_in_count` nodes stand for neighbours that a snapshot could not see.
  explicit SimSubnet(SubnetMapBuilder topology, NodeIndex stand_in_count = 0);

  const SubnetMapBuilder& topology() const { return topology_; }
  NodeIndex node_count() const { return static_cast<NodeIndex>(nodes_.size()); }
  bool IsStandIn(NodeIndex index) const { return index >= first_stand_in_; }
  // A silent switch still forwards, and the saved routes lead through it. Its table is unknown, so
  // a packet that enters a stand-in comes out at the port that has the LID, if there is one.
  PortRef DestinationBeyondStandIn(Lid lid) const;
  NodeState& node(NodeIndex index) { return nodes_[index]; }
  const NodeState& node(NodeIndex index) const { return nodes_[index]; }
  PortData& port(PortRef ref) { return nodes_[ref.node].ports[ref.port]; }
  const PortData& port(PortRef ref) const { return nodes_[ref.node].ports[ref.port]; }
  PortRef EndPortOf(PortRef ref) const {
    return {ref.node, nodes_[ref.node].EndPortNumber(ref.port)};
  }

  // The other end of the cable, whether or not the link is up.
  PortRef PeerOf(PortRef ref) const { return topology_.nodes()[ref.node].ports[ref.port].peer; }
  // The other end, if the link is up. `ref` may name a port that the node does not have.
  PortRef LinkedPeerOf(PortRef ref) const {
    return ref.port < nodes_[ref.node].ports.size() && port(ref).link_up() ? PeerOf(ref)
                                                                           : PortRef();
  }
  std::optional<LinkRate> RateOf(PortRef ref) const;
  std::string Describe(NodeIndex index) const;

  // The most that a cable carries: the topology's rate, until it is set. That counts from the next
  // training. SetCableRate() fails unless both ends support the rate.
  LinkRate CableRateOf(PortRef ref) const;
  absl::Status SetCableRate(PortRef ref, LinkRate rate);
  void LimitCable(PortRef ref, LinkRate rate);

  // A new cable carries all that both its ends support. Its link is down until it is trained.
  void AddCable(PortRef one, PortRef other);
  // The link must be down.
  void RemoveCable(PortRef end);

  // The node's port GUIDs keep their distance from its own.
  void SetGuid(NodeIndex index, Guid guid);

  // Takes both ends of a link down. A port that is set Disabled stays down until it is set Polling.
  void TakeLinkDown(PortRef ref, PhysicalState state = PhysicalState::kNoChange);
  // Brings both ends to Init at the best rate that both have enabled and the cable carries. Returns
  // whether it could.
  bool Train(PortRef ref);
  // How often something has happened that calls for a sweep, such as a link going down.
  uint64_t changes() const { return changes_; }
  // How often an SMP has changed a LID or a route, as the built-in manager never does.
  uint64_t outside_routing_changes() const { return outside_routing_changes_; }
  void NoteOutsideRoutingChange() { ++outside_routing_changes_; }

 private:
  SubnetMapBuilder topology_;
  std::vector<NodeState> nodes_;
  std::map<PortRef, LinkRate> changed_cables_;  // By both ends.
  NodeIndex first_stand_in_;
  std::map<Lid, PortRef> saved_owners_;  // By base LID. Empty without stand-ins.
  uint64_t changes_ = 0;
  uint64_t outside_routing_changes_ = 0;
};

}  // namespace madrigal::internal
