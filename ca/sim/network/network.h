// The embedded fabric's links: it takes datagrams from one port to another, with the faults that it
// is told to have. Used with the loop's lock held.
#pragma once

#include <deque>

#include "madrigal/al/internal/event_loop.h"
#include "madrigal/ca/sim/network/forwarding.h"
#include "madrigal/ca/simulation.h"

namespace madrigal::internal {

absl::Status CheckPercent(double percent);
absl::Status CheckFaults(const SimFaults& faults);

class Network {
 public:
  class Receiver {
   public:
    // It may change the datagram, which is its own until it returns.
    virtual void OnArrival(PortRef at, Datagram& datagram) = 0;
    virtual void OnFault(ForwardingResult::Fault fault, PortRef at, const Datagram& datagram) = 0;

   protected:
    ~Receiver() = default;
  };

  // A sender that outruns the loop loses packets, as it would on a congested link.
  static constexpr size_t kInFlightMax = size_t{1} << 20;

  Network(EventLoop& loop, SimSubnet& subnet, Receiver& receiver, uint64_t seed)
      : loop_(loop),
        subnet_(subnet),
        receiver_(receiver),
        dice_(seed),
        cable_dice_(~seed),
        cables_(loop, subnet) {}

  const SimFaults& faults() const { return faults_; }
  void set_faults(const SimFaults& faults) { faults_ = faults; }
  CableConditions& cables() { return cables_; }
  Dice& dice() { return dice_; }

  // The arrival is always a later task.
  void Transmit(PortRef from, const Datagram& datagram);
  // For a datagram that has crossed the links in another form.
  void HandOver(PortRef at, const Datagram& datagram);
  // Whether a request that has arrived must wait for a slow agent. If so it arrives again when the
  // agent is done with it, or is dropped.
  bool QueueAtAgent(PortRef at, const Datagram& request);

 private:
  struct InFlight : ListNode<InFlight> {
    explicit InFlight(Network& network) : arrive([this, &network] { network.Land(*this); }) {}

    Datagram datagram;
    PortRef destination;
    Task arrive;
  };

  InFlight* NewInFlight(const Datagram& datagram);
  void Finish(InFlight& flight, ForwardingResult forwarding);
  void Launch(InFlight& flight, const ForwardingResult& forwarding);
  void Land(InFlight& flight);

  EventLoop& loop_;
  SimSubnet& subnet_;
  Receiver& receiver_;
  SimFaults faults_;
  Dice dice_;
  Dice cable_dice_;
  CableConditions cables_;
  std::deque<InFlight> flights_;
  List<InFlight> spare_flights_;
  std::vector<Instant> agent_idle_from_;  // By node.
};

}  // namespace madrigal::internal
