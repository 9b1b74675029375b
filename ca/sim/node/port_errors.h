// What a port counts and reports when a packet or its link is at fault.
#pragma once

#include "madrigal/ca/sim/node/traps.h"

namespace madrigal::internal {

class PortErrors {
 public:
  PortErrors(SimSubnet& subnet, Traps& traps) : subnet_(subnet), traps_(traps) {}

  // A packet has reached this port through a flaky cable.
  void NoteCorrupted(PortRef receiver);
  void NoteBadPKey(PortRef port, const Datagram& datagram, bool inbound);
  // Raises the trap that goes with the counter, if one does.
  void Add(PortRef port, const CounterField& counter, uint64_t amount);

 private:
  SimSubnet& subnet_;
  Traps& traps_;
  std::map<PortRef, uint64_t> corruptions_;
};

}  // namespace madrigal::internal
