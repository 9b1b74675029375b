// The operations of smpquery. Each sends the same SMPs as the stock tool, so each fails where it
// does.
#pragma once

#include "madrigal/tools/cli/stock/target.h"

namespace madrigal::cli {

struct SmpQuery {
  const Invocation& invocation;
  const StockSession& session;
  const SmpClient& smp;
  const Target& target;
  uint32_t port;
  Json& result;

  template <typename Attribute>
  absl::StatusOr<Attribute> Get(uint32_t modifier = 0) const {
    return smp.Get<Attribute>(target.route, modifier);
  }
};

struct SmpOperation {
  std::string_view name;
  std::string_view alias;
  bool takes_port;
  absl::Status (*run)(const SmpQuery& query);
};

std::span<const SmpOperation> SmpOperations();

}  // namespace madrigal::cli
