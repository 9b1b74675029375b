// A protection domain for datagram QPs, with its memory registrations and address handles. Each of
// those keeps the domain, and that the device, so they may be let go in any order.
#pragma once

#include "madrigal/al/internal/event_loop.h"
#include "madrigal/al/provider/provider.h"
#include "madrigal/al/provider/verbs.h"
#include "madrigal/ca/rdma/verbs_observer.h"

namespace madrigal::internal {

using PKeysOfPort = std::function<std::span<const uint16_t>(PortNumber port, bool reread)>;

// Its queue pairs add themselves to `observers`.
absl::StatusOr<std::unique_ptr<Domain>> OpenVerbsDomain(EventLoop& loop,
                                                        const std::shared_ptr<Verbs>& verbs,
                                                        PKeysOfPort p_keys,
                                                        List<VerbsObserver>& observers);

}  // namespace madrigal::internal
