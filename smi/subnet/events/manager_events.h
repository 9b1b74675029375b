// What becomes of the master subnet manager.
#pragma once

#include "madrigal/smi/subnet/events/subnet_event.h"
#include "madrigal/smi/subnet/monitor/monitor_snapshot.h"

namespace madrigal::internal {

class ManagerEvents {
 public:
  // For after each time that the managers were asked, or could not be.
  std::optional<SubnetEvent> Note(const std::optional<ManagerCensus>& census, Instant now);

 private:
  std::optional<SubnetEvent> NoteMaster(const PortLabel& master, Instant now);
  SubnetEvent LossEvent(const ManagerCensus& census) const;

  PortLabel master_;                       // The last that was alone in charge.
  std::optional<Instant> trouble_since_;   // While there is no master, or more than one.
  std::optional<SubnetEvent::Kind> told_;  // Of that trouble.
};

}  // namespace madrigal::internal
