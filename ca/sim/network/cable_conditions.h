// The cables that are flaky or carry a steady load. What time alone adds to their counters is
// worked out when someone looks, so an idle fabric needs no timer.
#pragma once

#include "madrigal/al/internal/event_loop.h"
#include "madrigal/ca/sim/model/sim_subnet.h"
#include "madrigal/ca/sim/network/dice.h"
#include "madrigal/ca/simulation.h"

namespace madrigal::internal {

class CableConditions {
 public:
  CableConditions(EventLoop& loop, SimSubnet& subnet, uint64_t seed)
      : loop_(loop), subnet_(subnet), dice_(seed) {}

  // Each port must have a cable.
  void SetLoss(PortRef end, double percent);
  double LossOf(PortRef end) const;
  void SetLoad(PortRef from, LinkLoad load);
  void Forget(PortRef end);

  // Whether the cable corrupts the next packet that leaves by this port.
  bool Corrupts(PortRef from) { return !ends_.empty() && dice_.Chance(LossOf(from)); }

  // Brings the counters of the node's cables up to now. For before they are read or set, and
  // before a link changes.
  void CatchUp(NodeIndex node);

 private:
  // Turns fractions into whole counts, and loses none.
  class Tally {
   public:
    uint64_t Add(double amount);

   private:
    double remainder_ = 0;
  };

  // With what leaves by it.
  struct End {
    double loss_percent = 0;
    LinkLoad load;
    Instant counted_until;
    Tally words;
    Tally packets;
    Tally waits;
    Tally lost_packets;
    Tally symbol_errors;
  };

  End& Prepare(PortRef end);
  void Count(PortRef from, End& end);

  EventLoop& loop_;
  SimSubnet& subnet_;
  Dice dice_;
  std::map<PortRef, End> ends_;  // Both ends of each such cable.
};

}  // namespace madrigal::internal
