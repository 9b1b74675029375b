// Turns the names on a command line into ports of a live fabric.
#pragma once

#include "madrigal/tools/cli/stock/stock_session.h"

namespace madrigal::cli {

// Whether the stock tools would read all of it as a number, so that it is no name.
bool IsNumber(const std::string& text);
// Whether a word that failed so as a name is to be read as the stock tools read "2x", by its start.
bool MayBeMistypedNumber(const std::string& text, const absl::Status& as_name);

struct NodeDirectory {
  // From the SA if there is one, and otherwise by discovery. A session reads it once.
  static absl::StatusOr<const NodeDirectory*> Of(const StockSession& session);
  static absl::StatusOr<NodeDirectory> Discover(const StockSession& session);

  // Port 0 of a switch. Of an adapter it is `wanted` if that port is in the subnet, and otherwise
  // the first that is, with a warning if there are more.
  absl::StatusOr<PortRef> FindEndPort(const Invocation& invocation, std::string_view name,
                                      std::optional<uint64_t> wanted = {}) const;
  // Fails if the port has none.
  absl::StatusOr<Lid> LidOf(PortRef port) const;
  // Fails if another node has the same, since either could then answer.
  absl::Status CheckLidIsOwn(PortRef port) const;

  SubnetMap map;
  SubnetNames names;
};

}  // namespace madrigal::cli
