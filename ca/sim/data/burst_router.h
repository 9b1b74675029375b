// Carries bursts between the software adapters' QPs. Used with the loop's lock held.
//
// A reliable connection's burst either reaches its QP's adapter or leads to a notice.
#pragma once

#include <list>
#include <unordered_map>

#include "madrigal/ca/sim/data/inbox.h"
#include "madrigal/ca/sim/node/nodes.h"

namespace madrigal::internal {

// What the fabric knows of a QP. A requester is listed at the QP that its latest request reached.
struct FabricQp : ListNode<FabricQp> {
  FabricQp(Inbox& owner, NodeIndex host, uint32_t qp_number, remote::TransportService qp_service)
      : inbox(owner), node(host), number(qp_number), service(qp_service) {}

  Inbox& inbox;
  const NodeIndex node;
  const uint32_t number;
  const remote::TransportService service;
  PortRef port;  // Empty until it is bound.
  uint16_t p_key_index = 0;
  uint16_t p_key = 0;
  uint32_t addressee = 0;  // Of its latest request. No other QP can cause it a notice.
  std::set<std::pair<Gid, Lid>> groups;
  List<FabricQp> requesters;
};

class BurstRouter final : public DatagramTaker {
 public:
  static BurstRouter& Of(Nodes& nodes);
  explicit BurstRouter(Nodes& nodes);

  Nodes& nodes() const { return nodes_; }
  List<Inbox>& unpublished() { return unpublished_; }
  uint32_t NextSerial() { return ++last_serial_; }

  // With half of all numbers free, one is soon found.
  bool is_full() const { return qps_.size() > remote::kQpNumberMask / 2; }
  FabricQp& Add(Inbox& inbox, NodeIndex node, remote::TransportService service);
  // Its requesters are told that nothing will answer them.
  void Unbind(FabricQp& qp);
  void Remove(FabricQp& qp);
  // False if it is to leave a group that it is not in.
  bool SetAttached(FabricQp& qp, const Gid& group, Lid lid, bool attached);

  // UC and UD have no window, so a sender waits for a slower receiver, as it would for a link's
  // credits.
  bool MustWait(const remote::BurstHeader& header);
  // `burst` is as an adapter wrote it, so any field may be nonsense.
  void Transmit(const Inbox& sender, remote::Burst burst);
  // Shows each adapter what has come for it.
  void Publish();

 private:
  struct Delayed {
    Delayed(const remote::Burst& burst, absl::AnyInvocable<void()> land)
        : stored(burst), arrive(std::move(land)) {}

    StoredBurst stored;
    Task arrive;
  };
  // What became of a burst: nothing if it went on, and otherwise the notice that it calls for.
  using Outcome = std::optional<remote::Opcode>;

  SimSubnet& subnet() const { return nodes_.subnet(); }
  FabricQp* Find(uint32_t number);
  void Stamp(const FabricQp& source, remote::BurstHeader& header) const;
  bool MayDifferByPacket() const;
  Outcome Forward(PortRef from, const remote::Burst& burst);
  Outcome Finish(const remote::Burst& burst, ForwardingResult forwarding);
  Outcome Launch(const remote::Burst& burst, const ForwardingResult& forwarding);
  Outcome Arrive(PortRef at, const remote::Burst& burst);
  Outcome ArriveAtQp(PortRef port, const remote::Burst& burst);
  void ArriveAtGroup(PortRef port, const remote::Burst& burst);
  Outcome Deliver(FabricQp& qp, remote::Burst burst);
  Outcome Drop(PortRef at, const remote::BurstHeader& header, std::string_view reason) const;
  void Report(const remote::BurstHeader& header, Outcome outcome);
  void Take(PortRef port, const Datagram& datagram) override;

  Nodes& nodes_;
  Dice dice_;  // Its own, so that a seed gives MADs the same faults with and without data.
  std::unordered_map<uint32_t, FabricQp> qps_;
  std::map<std::tuple<NodeIndex, Gid, Lid>, std::set<uint32_t>> members_;
  List<Inbox> unpublished_;
  std::list<std::optional<Delayed>> delayed_;
  size_t delayed_bytes_ = 0;
  uint32_t last_serial_ = 0;
};

}  // namespace madrigal::internal
