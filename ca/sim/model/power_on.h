// The attributes of a node that a topology describes. What a topology does not record, such as
// table sizes, is as on recent Mellanox hardware.
#pragma once

#include "madrigal/smi/agent/node_state.h"
#include "madrigal/smi/subnet/map/builder.h"

namespace madrigal::internal {

// A topology has only the active rate, so each port supports that and everything below it.
NodeState PowerOn(const SubnetNode& node);

// Puts a port in Init at `rate`.
void BringLinkUp(PortData& port, LinkRate rate);

// A cable whose rate the topology does not give runs at 4xSDR, as in ibsim.
inline LinkRate BestRateOf(const SubnetPort& port) { return port.rate.value_or(LinkRate()); }

}  // namespace madrigal::internal
