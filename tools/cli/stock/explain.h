// Finds out why a target is silent, by following its route one hop at a time.
#pragma once

#include "madrigal/tools/cli/stock/stock_session.h"

namespace madrigal::cli {

// Adds the cause to a timeout, on a line of its own. Any other error comes back as it is.
absl::Status Explained(const absl::Status& error, const StockSession& session, const Route& route);

// The same for a request to the SA, and for one that could not be sent because there is none.
absl::Status ExplainedSa(const absl::Status& error, const StockSession& session);

}  // namespace madrigal::cli
