// The daemon's end of a client's software adapter, and the relay that watches the busy ones.
#pragma once

#include "madrigal/ca/protocol/yielder.h"
#include "madrigal/ca/server/policy.h"
#include "madrigal/ca/sim/data/adapter_end.h"

namespace madrigal::daemon {

class ClientAdapter;

// Waking a process costs several times as much as carrying a short burst. So an adapter that has
// just had work is watched for a moment, and only an idle one has to ring.
class Relay {
 public:
  explicit Relay(internal::EventLoop& loop) : loop_(loop) {}

  internal::EventLoop& loop() const { return loop_; }
  void Watch(ClientAdapter& adapter);
  // For its owner to call with the loop's lock held, when the adapters have gone.
  void Stop() { run_.Cancel(); }

 private:
  void Run();
  bool GiveTurns(Instant now, bool may_wait);

  internal::EventLoop& loop_;
  remote::Yielder yielder_;
  internal::List<ClientAdapter> watched_;
  internal::Task run_{[this] { Run(); }};
};

class ClientAdapter final : public internal::ListNode<ClientAdapter>,
                            private internal::AdapterHost {
 public:
  // It ends the connection, but not before the caller's task has.
  using CutOff = std::function<void(const absl::Status&)>;

  ClientAdapter(Relay& relay, const Limits& limits, CutOff cut_off)
      : relay_(relay), limits_(limits), cut_off_(std::move(cut_off)) {}
  ~ClientAdapter();

  // Each returns the file for the client.
  absl::StatusOr<internal::Descriptor> Open(internal::Nodes& nodes, NodeIndex node);
  absl::StatusOr<internal::Descriptor> OpenDoorbell();

  internal::AdapterEnd& end() const { return *end_; }

 private:
  friend class Relay;

  size_t qps_max() const override { return limits_.qps; }
  size_t queued_bytes_max() const override { return limits_.queued_bytes; }
  void OnPublished(bool sleeps) override;
  void OnDoorbell();
  // Returns whether there was work. It leaves the relay once it has been idle for too long.
  bool TakeTurn(Instant now, bool may_wait);

  Relay& relay_;
  const Limits& limits_;
  const CutOff cut_off_;
  internal::Descriptor doorbell_;
  internal::Task on_doorbell_{[this] { OnDoorbell(); }};
  std::optional<Instant> idle_since_;
  std::unique_ptr<internal::AdapterEnd> end_;
};

}  // namespace madrigal::daemon
