// Which release of the stock tools to follow where their output has changed.
#pragma once

#include "madrigal/tools/program/arguments.h"

namespace madrigal::cli {

inline constexpr Option kStockVersionOption{"stock-version", 0, "NUMBER",
                                            "the rdma-core whose output to follow (default 44)"};

struct StockVersion {
  // From the option, or else from MADRIGAL_STOCK_VERSION.
  static absl::StatusOr<StockVersion> Of(const Arguments& arguments);

  bool always_shows_xdr_fields() const { return number >= 49; }
  bool only_warns_of_broken_adapter() const { return number >= 54; }

  uint64_t number = 44;
};

}  // namespace madrigal::cli
