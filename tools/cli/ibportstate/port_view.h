// One port as ibportstate reads and shows it.
#pragma once

#include "madrigal/smi/subnet/lookup.h"
#include "madrigal/tools/cli/stock/target.h"

namespace madrigal::cli {

struct PortView {
  // `node` is what the target has answered.
  static absl::StatusOr<PortView> Read(const StockSession& session, const SmpClient& smp,
                                       const Target& target, const NodeInfo& node, PortNumber port);

  bool is_outer_switch_port() const { return is_switch && number != 0; }
  bool has_extended_speeds() const;
  bool has_xdr_fields() const;
  std::optional<LinkRate> active_rate() const;
  // The best that both ends enable.
  std::optional<LinkRate> BestRateWith(const PortView& peer) const;

  std::string PortInfoText(bool show_keys) const;
  // Empty without Mellanox's attribute.
  std::string MellanoxText() const;
  Json ToJson(bool show_keys) const;

  Target target;
  PortNumber number = 0;
  bool is_switch = false;
  PortInfo info{};
  PortInfo capabilities{};  // Of port 0 on a switch, and otherwise `info` again.
  std::optional<MlnxExtPortInfo> mellanox{};
};

}  // namespace madrigal::cli
