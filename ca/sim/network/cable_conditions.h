// The cables that are flaky or stalled, or carry a steady load. What time alone adds to their
// counters is worked out when someone looks, so an idle fabric needs no timer.
#pragma once

#include <set>

#include "madrigal/al/internal/event_loop.h"
#include "madrigal/ca/sim/model/sim_subnet.h"
#include "madrigal/ca/sim/network/dice.h"
#include "madrigal/ca/simulation.h"

namespace madrigal::internal {

class CableConditions {
 public:
  CableConditions(EventLoop& loop, SimSubnet& subnet) : loop_(loop), subnet_(subnet) {}

  // Each port must have a cable.
  void SetLoss(PortRef end, double percent);
  double LossOf(PortRef end) const;
  void SetLoad(PortRef from, LinkLoad load);
  void SetStalled(PortRef end, bool stalled);
  void Forget(PortRef end);

  // Whether the cable corrupts the next packet that leaves by this port.
  bool Corrupts(PortRef from, Dice& dice) const { return has_flaky() && dice.Chance(LossOf(from)); }
  bool has_flaky() const { return !flaky_ends_.empty(); }
  // Whether the port cannot send for want of credits. If so, it waits from now until it can.
  bool HoldsUp(PortRef from) { return !stalled_ends_.empty() && BeginWaiting(from); }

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
    bool is_waiting = false;
    Instant counted_until;
    Tally words;
    Tally packets;
    Tally waits;
    Tally lost_packets;
    Tally symbol_errors;
  };

  End& Prepare(PortRef end);
  bool BeginWaiting(PortRef from);
  void Count(PortRef from, End& end);

  EventLoop& loop_;
  SimSubnet& subnet_;
  // Each has both ends of each such cable.
  std::map<PortRef, End> ends_;
  std::set<PortRef> flaky_ends_;
  std::set<PortRef> stalled_ends_;
};

}  // namespace madrigal::internal
