#include "madrigal/ca/sim/network/network.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/trace/internal/point.h"

namespace madrigal::internal {

namespace {

// A caller sits on the manager's node by default, and the SA must not be the one thing that is
// never lossy. But a port can always ask its own agent.
bool MeetsFaults(const Datagram& datagram, const ForwardingResult& forwarding) {
  return forwarding.hops > 0 || !datagram.is_smp();
}

}  // namespace

absl::Status CheckPercent(double percent) {
  if (percent >= 0 && percent <= 100) return absl::OkStatus();
  return Error(Code::kInvalidArgument, "a percentage must be from 0 to 100, not {}", percent);
}

absl::Status CheckFaults(const SimFaults& faults) {
  for (const double percent :
       {faults.loss_percent, faults.duplicate_percent, faults.reorder_percent})
    RETURN_IF_ERROR(CheckPercent(percent));
  for (const Duration delay :
       {faults.reorder_delay_max, faults.delay_per_hop, faults.agent_delay}) {
    if (delay < Duration::zero() || delay > std::chrono::hours(1)) {
      return absl::InvalidArgumentError("a delay must be from 0 to an hour");
    }
  }
  return absl::OkStatus();
}

void Network::Transmit(PortRef from, const Datagram& datagram) {
  TRACE_CALL(kCa);
  if (!IsMulticast(datagram.destination_lid)) {
    if (InFlight* flight = NewInFlight(datagram))
      Finish(*flight, Carry(subnet_, cables_, from, flight->datagram, cable_dice_));
    return;
  }
  for (const ForwardingResult& forwarding :
       CarryToGroup(subnet_, cables_, from, Cargo::Of(datagram, cable_dice_))) {
    if (InFlight* flight = NewInFlight(datagram)) Finish(*flight, forwarding);
  }
}

void Network::HandOver(PortRef at, const Datagram& datagram) {
  if (InFlight* flight = NewInFlight(datagram)) {
    flight->destination = at;
    loop_.Post(flight->arrive);
  }
}

bool Network::QueueAtAgent(PortRef at, const Datagram& request) {
  if (faults_.agent_delay == Duration::zero() || request.has_queued) return false;
  agent_idle_from_.resize(subnet_.node_count());
  const Instant now = loop_.now();
  const Instant done = std::max(agent_idle_from_[at.node], now) + faults_.agent_delay;
  const auto place = (done - now + faults_.agent_delay - Duration(1)) / faults_.agent_delay;
  if (faults_.agent_queue_max != 0 && place > faults_.agent_queue_max) {
    TRACE_STORED(kDropAtNode, request.mad.Get(Header::kTid), subnet_.Describe(at.node),
                 "the agent's queue is full");
    subnet_.port(at).Counters().Add(
        request.is_smp() ? PortCountersExtended::kVl15Dropped : PortCountersExtended::kQp1Dropped,
        1);
  } else if (InFlight* flight = NewInFlight(request)) {
    flight->datagram.has_queued = true;
    flight->destination = at;
    loop_.ScheduleAt(flight->arrive, done);
    agent_idle_from_[at.node] = done;
  }
  return true;
}

void Network::Finish(InFlight& flight, ForwardingResult forwarding) {
  if (forwarding.dropped_because.empty() && MeetsFaults(flight.datagram, forwarding) &&
      dice_.Chance(faults_.loss_percent)) {
    forwarding.dropped_because = "simulated loss";
    subnet_.port(forwarding.at).Counters().Add(PortRcvErrorDetails::kLocalPhysicalErrors, 1);
  }
  if (!forwarding.dropped_because.empty()) {
    TRACE_STORED(kDropAtNode, flight.datagram.mad.Get(Header::kTid),
                 subnet_.Describe(forwarding.at.node), forwarding.dropped_because);
    if (forwarding.fault != ForwardingResult::Fault::kNone)
      receiver_.OnFault(forwarding.fault, forwarding.faulted_at, flight.datagram);
    return spare_flights_.PushFront(flight);
  }
  Launch(flight, forwarding);
  if (MeetsFaults(flight.datagram, forwarding) && dice_.Chance(faults_.duplicate_percent)) {
    if (InFlight* twin = NewInFlight(flight.datagram)) Launch(*twin, forwarding);
  }
}

Network::InFlight* Network::NewInFlight(const Datagram& datagram) {
  if (spare_flights_.empty() && flights_.size() == kInFlightMax) {
    TRACE_STORED(kDrop, datagram.mad.Get(Header::kTid), "congestion");
    return nullptr;
  }
  InFlight& flight =
      spare_flights_.empty() ? flights_.emplace_back(*this) : spare_flights_.PopFront();
  flight.datagram = datagram;
  return &flight;
}

void Network::Launch(InFlight& flight, const ForwardingResult& forwarding) {
  flight.destination = forwarding.at;
  Duration delay = forwarding.hops * faults_.delay_per_hop;
  if (MeetsFaults(flight.datagram, forwarding) && dice_.Chance(faults_.reorder_percent)) {
    delay += Duration(dice_.Below(static_cast<uint64_t>(faults_.reorder_delay_max.count() + 1)));
  }
  if (delay > Duration::zero()) {
    loop_.Schedule(flight.arrive, delay);
  } else {
    loop_.Post(flight.arrive);
  }
}

void Network::Land(InFlight& flight) {
  receiver_.OnArrival(flight.destination, flight.datagram);
  spare_flights_.PushFront(flight);
}

}  // namespace madrigal::internal
