#pragma once

#include "madrigal/smi/subnet/events/changes.h"

namespace madrigal::internal {

// Nodes that went or came together make one event, which explains their cables. A host that only
// lost or regained its link makes none, since the link's event names it.
std::vector<SubnetEvent> NodeEvents(Changes& changes);

}  // namespace madrigal::internal
