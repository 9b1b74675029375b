// A software adapter in its fabric's own process. The loop does its work, in the loop's time.
#pragma once

#include "madrigal/al/provider/verbs.h"
#include "madrigal/ca/sim/node/nodes.h"

namespace madrigal::internal {

// The loop's lock must be held for this, for the result's calls other than posting and polling, and
// when the result is let go.
absl::StatusOr<std::shared_ptr<Verbs>> OpenEmbeddedAdapter(Nodes& nodes, NodeIndex node,
                                                           VerbsListener& listener);

}  // namespace madrigal::internal
