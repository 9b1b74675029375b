// The events of single cables.
#pragma once

#include "madrigal/smi/subnet/events/changes.h"
#include "madrigal/smi/subnet/events/episodes.h"

namespace madrigal::internal {

// An event about the cable in this port, whose sentence goes on with `predicate`.
SubnetEvent CableEvent(const PortStatus& end, SubnetEvent::Kind kind, std::string_view predicate);

class LinkEvents {
 public:
  explicit LinkEvents(Episodes& episodes) : episodes_(episodes) {}

  // Whether the port's cable is already known to flap.
  bool IsFlapping(const PortStatus& end) const;
  void Add(const Changes& changes, Instant now, std::vector<SubnetEvent>& events);

 private:
  std::optional<SubnetEvent> EventOf(const Changes& changes, const PortStatus& end,
                                     const TimeSpan& time, Instant now);

  Episodes& episodes_;
  std::map<PortKey, Instant> down_since_;
};

}  // namespace madrigal::internal
