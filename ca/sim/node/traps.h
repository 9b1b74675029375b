// The traps that nodes have raised and the manager has not yet repressed.
#pragma once

#include <deque>
#include <map>

#include "madrigal/ca/sim/network/network.h"
#include "madrigal/mad/wire/notice.h"

namespace madrigal::internal {

class Traps {
 public:
  Traps(EventLoop& loop, SimSubnet& subnet, Network& network)
      : loop_(loop), subnet_(subnet), network_(network) {}

  void RaiseLinkChange(NodeIndex a_switch);
  void RaiseCapabilityChange(PortRef end_port);
  void RaiseBadMKey(PortRef end_port, const Datagram& smp);
  // These could come with every packet, so a port raises each kind at most once a second.
  void RaiseThreshold(Trap trap, PortRef port);
  void RaiseBadPKey(PortRef port, const Datagram& datagram);
  void Repress(PortRef end_port, uint64_t tid);

 private:
  // A port sends its oldest trap again and again. The others wait.
  struct Pending {
    Pending(Traps& traps, PortRef port)
        : repeat([&traps, port] { traps.SendOldest(port); }, Task::Kind::kBackground) {}

    std::deque<std::pair<uint64_t /*TID*/, Notice>> notices;
    Task repeat;
  };

  void Raise(PortRef end_port, Trap trap, uint8_t type, Notice details);
  bool TakeTurn(PortRef port, Trap trap);
  void SendOldest(PortRef end_port);

  EventLoop& loop_;
  SimSubnet& subnet_;
  Network& network_;
  std::map<PortRef, Pending> pending_;
  std::map<std::pair<PortRef, Trap>, Instant> next_turns_;
  uint64_t last_tid_ = 0;
};

}  // namespace madrigal::internal
