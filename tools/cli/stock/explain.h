// Finds out why a target is silent, by following its route one hop at a time.
#pragma once

#include "madrigal/tools/cli/stock/stock_session.h"

namespace madrigal::cli {

// Adds the cause to a timeout, on a line of its own. Any other error comes back as it is.
absl::Status Explained(const absl::Status& error, const StockSession& session, const Route& route);

// The same for a request to the SA, and for one that could not be sent because there is none.
absl::Status ExplainedSa(const absl::Status& error, const StockSession& session);

// For a manager at `lid` whose answer to Get(SMInfo) was `failure`. The error is diagnosed as no
// manager only if that was seen.
absl::Status WhyNoSmInfo(const absl::Status& failure, const StockSession& session, Lid lid);

}  // namespace madrigal::cli
