// Keeps ibportstate from disabling the link that it would need to enable it again.
#pragma once

#include "madrigal/tools/cli/stock/target.h"

namespace madrigal::cli {

// Fails unless the node is seen to be within reach without the link of that port. `node` is what it
// has answered by `route`.
absl::Status CheckWayBack(const StockSession& session, const SmpClient& smp, const Route& route,
                          const NodeInfo& node, PortNumber port);

}  // namespace madrigal::cli
