// librdmacm's events in our terms.
#pragma once

#include "madrigal/ca/rdma/cm/librdmacm.h"
#include "madrigal/mad/cm/provider/cm.h"

#ifdef MADRIGAL_HAS_LIBRDMACM

namespace madrigal::internal {

// The addresses, the port and the path's ends.
CmEvent KnownOf(rdma_cm_id& id);
// All but the IDs.
CmEvent EventOf(const Librdmacm& library, const rdma_cm_event& event);

// Makes a request to an IP address look as it does to a listener on a GID.
void PutIpHeaderBack(CmEvent& request);

}  // namespace madrigal::internal

#endif
