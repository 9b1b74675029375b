// How a port addresses the agents on QP1, given its P_Key table and whether it must use a GRH.
#pragma once

#include <optional>

#include "madrigal/al/ca_attributes.h"

namespace madrigal::internal {

// Of the SA at the port's manager.
Address SaAddressFrom(const PortAttributes& local);

// Of an agent at another port or at `local` itself. `guid` matters only where a GRH is required.
Address AgentAddressFrom(const PortAttributes& local, Lid lid, Guid guid, uint8_t sl);
// In the partition that those choose for other ports.
bool IsLimitedMemberForOthers(const PortAttributes& local);

}  // namespace madrigal::internal
