// The address operand of a stock tool: a LID, a directed route, both, a GUID or a name.
#pragma once

#include "madrigal/tools/cli/stock/stock_session.h"

namespace madrigal::cli {

struct Target {
  Route route;
  // As the stock tools name it: "Lid 5" or "DR path slid 65535; dlid 65535; 0,1".
  std::string text;
  uint8_t sl = 0;
  std::optional<Guid> named_node{};  // A LID may lead to another by now.
};

// What a command does with its address.
struct TargetUse {
  bool needs_lid = false;     // Otherwise a named port that has none gets a directed route.
  bool port_follows = false;  // The next operand is a port, which picks among an adapter's LIDs.
  bool exact = false;  // It changes the fabric whatever its options are, so nothing is guessed.
};

// `form` is the option that says how to read a number: Lid, Direct or Guid. A GUID needs the SA.
absl::StatusOr<Target> TargetOf(const Invocation& invocation, const StockSession& session,
                                std::string_view form, const std::string& text);

// Takes the address off the front of `operands`, in the form that the last of -L, -D, -G and -c
// names.
absl::StatusOr<Target> TakeTarget(const Invocation& invocation, const StockSession& session,
                                  std::span<const std::string>& operands, TargetUse use);

}  // namespace madrigal::cli
