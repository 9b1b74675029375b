// IBA 14.2.2: what a node does with a directed-route SMP. These change the hop pointer and the
// return path in place, and do no I/O.
#pragma once

#include <string_view>

#include "madrigal/al/types.h"

namespace madrigal::internal {

struct Hop {
  enum class Action {
    kLeave,    // By `port`.
    kDeliver,  // To this node's agent or manager.
    kByLid,    // The directed part is over; a LID-routed part leads on to `lid`.
    kDiscard,  // Because of `reason`.
  };

  Action action;
  PortNumber port = 0;
  Lid lid{};
  std::string_view reason;
};

struct HopNode {
  bool is_switch = false;
  PortNumber port = 0;  // That the SMP is sent on, or came in by.
};

// Whether the sender leaves the SMP untouched because a LID-routed part comes first.
bool StartsByLid(ByteView smp);

// Whether an SMP that has reached a switch by LID has its directed part still ahead of it.
bool DirectedPartIsAhead(ByteView smp);

// At the start of the directed part, in either direction.
Hop ApplySendRule(ByteSpan smp, HopNode node);

// On arrival. Applying it again to an SMP that it has delivered changes nothing.
Hop ApplyReceiveRule(ByteSpan smp, HopNode node);

}  // namespace madrigal::internal
