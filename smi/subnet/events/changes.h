// A subnet before and after a run of changes, for the rules that put them into words.
#pragma once

#include <map>
#include <set>

#include "madrigal/smi/subnet/events/subnet_event.h"

namespace madrigal::internal {

struct Changes {
  // Each is null for a port that was not known then.
  const PortStatus* Before(PortKey key) const { return FindStatus(before, key); }
  const PortStatus* After(PortKey key) const { return FindStatus(after, key); }
  uint64_t DownsOf(PortKey key) const {
    const PortStatus* const old = Before(key);
    const PortStatus* const now = After(key);
    return now != nullptr ? now->flaps - std::min(now->flaps, old != nullptr ? old->flaps : 0) : 0;
  }
  void Explain(const PortStatus& end) {
    explained.insert(end.key());
    if (end.peer_place != PortStatus::kNoPlace) explained.insert(end.peer.key());
  }

  const PortList& before;
  const PortList& after;
  const std::map<PortKey, TimeSpan>& times;  // Of each port that has changed.
  // The ends of the cables whose going down and coming up another event accounts for.
  std::set<PortKey> explained{};
};

}  // namespace madrigal::internal
