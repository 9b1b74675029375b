// The fabric's end of one software adapter: it empties the adapter's ring, answers its calls and
// tells it of its ports. Used with the loop's lock held.
#pragma once

#include "madrigal/ca/protocol/verbs.h"
#include "madrigal/ca/sim/data/burst_router.h"

namespace madrigal::internal {

class AdapterEnd final : private DeviceListener {
 public:
  // The rings are in `file`.
  static absl::StatusOr<std::unique_ptr<AdapterEnd>> Open(Nodes& nodes, NodeIndex node,
                                                          AdapterHost& host, Descriptor& file);
  AdapterEnd(Nodes& nodes, NodeIndex node, AdapterHost& host,
             std::unique_ptr<remote::BurstRings> rings);
  // What the adapter has sent still goes out. Its host hears nothing more.
  ~AdapterEnd();

  size_t qp_count() const { return qps_.size(); }
  size_t queued_bytes() const { return inbox_.queued_bytes(); }
  remote::BurstRings& rings() { return *rings_; }

  // Does a fair share of work. Returns whether there was any.
  bool TakeTurn();

  absl::StatusOr<remote::VerbsAttributes> Do(const remote::QueryVerbs& request);
  absl::StatusOr<remote::AddQp::Answer> Do(const remote::AddQp& request);
  absl::StatusOr<remote::BindQp::Answer> Do(const remote::BindQp& request);
  absl::StatusOr<remote::Nothing> Do(const remote::AttachQp& request);

 private:
  SimSubnet& subnet() const { return router_.nodes().subnet(); }
  // Returns how much of the ring it has emptied, which is about `room` at most.
  size_t CarryBursts(size_t room, bool may_wait = false);
  void GoOn();
  // What the adapter wrote before a call takes effect before the call does.
  void CatchUpOnRing();
  void RemoveQp(uint32_t number);
  absl::Status CheckPresent() const;
  absl::StatusOr<FabricQp*> FindQp(uint32_t number);
  void OnDeviceEvent(DeviceEvent event, PortNumber port) override;
  void AnnounceChanges(const PortAttributes& before, const PortAttributes& now);
  void Raise(uint32_t event_type, PortNumber port);

  BurstRouter& router_;
  const NodeIndex node_;
  AdapterHost& host_;
  const uint32_t serial_;
  const std::unique_ptr<remote::BurstRings> rings_;
  Inbox inbox_;
  std::map<uint32_t, FabricQp*> qps_;
  std::vector<PortAttributes> ports_;  // As last announced.
  bool was_removed_ = false;
  DeviceWatcher watcher_{*this};
  Task go_on_{[this] { GoOn(); }};  // After a wait for a slower receiver.
};

}  // namespace madrigal::internal
