#include "madrigal/ca/sim/node/port_errors.h"

namespace madrigal::internal {

// A cable that is bad is so in both directions, so both ends see its errors. Each end's thresholds,
// which a manager sets, say how many it lets pass.
void PortErrors::NoteCorrupted(PortRef receiver) {
  using Counters = PortCountersExtended;
  subnet_.port(receiver).Counters().Add(PortRcvErrorDetails::kLocalPhysicalErrors, 1);
  for (const PortRef end : {receiver, subnet_.PeerOf(receiver)}) {
    const uint64_t count = ++corruptions_[end];
    const auto passes = [&](const auto& threshold) {
      return count % (subnet_.port(end).info.Get(threshold) + 1U) == 0;
    };
    Add(end, Counters::kSymbolErrors, 1);
    if (passes(PortInfo::kLocalPhysicalErrorThreshold))
      Add(end, Counters::kLocalLinkIntegrityErrors, 1);
    if (passes(PortInfo::kOverrunErrorThreshold)) Add(end, Counters::kExcessiveBufferOverruns, 1);
  }
}

void PortErrors::NoteBadPKey(PortRef port, const Datagram& datagram, bool inbound) {
  AddSaturating(subnet_.port(port).info.bytes, PortInfo::kPKeyViolations, 1);
  Add(port,
      inbound ? PortCountersExtended::kReceiveConstraintErrors
              : PortCountersExtended::kTransmitConstraintErrors,
      1);
  traps_.RaiseBadPKey(port, datagram);
}

void PortErrors::Add(PortRef port, const CounterField& counter, uint64_t amount) {
  subnet_.port(port).Counters().Add(counter, amount);
  if (amount == 0) return;
  if (counter.bit == PortCountersExtended::kLocalLinkIntegrityErrors.bit)
    traps_.RaiseThreshold(Trap::kLocalLinkIntegrity, port);
  if (counter.bit == PortCountersExtended::kExcessiveBufferOverruns.bit)
    traps_.RaiseThreshold(Trap::kExcessiveBufferOverrun, port);
}

}  // namespace madrigal::internal
