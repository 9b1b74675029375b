// A burst as the links see it, and as the MAD that it may be.
#pragma once

#include "madrigal/ca/protocol/burst.h"
#include "madrigal/ca/sim/network/forwarding.h"

namespace madrigal::internal {

// Whether a QP of the header's service could have sent it.
bool IsWellFormed(const remote::BurstHeader& header);
Cargo CargoOf(const remote::BurstHeader& header, Dice& dice);

bool IsMad(const remote::BurstHeader& header);
// It has only the headers, unless the burst is a MAD.
Datagram DatagramOf(const remote::Burst& burst);
remote::Burst BurstOf(const Datagram& datagram);

}  // namespace madrigal::internal
