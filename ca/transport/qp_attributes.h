// Which attributes each change of a QP's state takes, and which values they may have.
#pragma once

#include <infiniband/verbs.h>

#include "madrigal/ca/protocol/burst.h"

namespace madrigal::transport {

// Each returns 0, or the error number with which an adapter would refuse.
int CheckAddress(const ibv_ah_attr& address, size_t port_count);
int CheckChange(ibv_qp_type type, ibv_qp_state from, const ibv_qp_attr& change, int mask,
                size_t port_count);

// Copies the attributes that the mask names, apart from the state.
void ApplyChange(const ibv_qp_attr& change, int mask, ibv_qp_attr& attributes);

// A header with all that the address says.
remote::BurstHeader HeaderTo(const ibv_ah_attr& address);

Gid FromVerbs(const ibv_gid& gid);
ibv_gid ToVerbs(const Gid& gid);

}  // namespace madrigal::transport
