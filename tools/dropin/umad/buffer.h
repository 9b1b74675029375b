// The header that comes before a MAD in libibumad's buffers.
#pragma once

#include <infiniband/umad.h>

#include "madrigal/ca/protocol/layouts.h"

namespace madrigal::umad {

// The header has no P_Key index, and so is shorter, until a port has been opened.
void UseLongHeader();

// As in the kernel, the Q_Key in a header counts for nothing.
v1::Address ReadAddress(const ib_mad_addr_t& address);
ib_mad_addr_t WriteAddress(const v1::Address& address, uint16_t p_key_index);

}  // namespace madrigal::umad
