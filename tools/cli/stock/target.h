// The address operand of a stock tool: a LID, a directed route, both, or a GUID.
#pragma once

#include "madrigal/tools/cli/stock/stock_session.h"

namespace madrigal::cli {

struct Target {
  Route route;
  std::string
      text;  // As the stock tools name it: "Lid 5" or "DR path slid 65535; dlid 65535; 0,1".
  uint8_t sl = 0;
};

absl::StatusOr<Target> DirectedTarget(const Invocation& invocation, const std::string& text,
                                      Lid return_to = kPermissiveLid);
// It asks the SA.
absl::StatusOr<Target> GuidTarget(const StockSession& session, const std::string& text);

// Takes the address off the front of `operands`, in the form that the last of -L, -D, -G and -c
// names.
absl::StatusOr<Target> TakeTarget(const Invocation& invocation, const StockSession& session,
                                  std::span<const std::string>& operands);

}  // namespace madrigal::cli
