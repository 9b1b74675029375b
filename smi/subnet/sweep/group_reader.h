#pragma once

#include "madrigal/mad/sa/sa_client.h"

namespace madrigal::internal {

// Blocks. With a client that has the SM_Key there is a record for each member of a multicast group,
// and otherwise one for each group.
absl::StatusOr<std::vector<McMemberRecord>> ReadGroups(const SaClient& sa,
                                                       const SaClient* trusted_sa);

}  // namespace madrigal::internal
