// What the commands named after infiniband-diags tools share: its common options, its configuration
// file and its name map.
#pragma once

#include "madrigal/smi/subnet/formats/name_map.h"
#include "madrigal/tools/cli/stock/stock_version.h"
#include "madrigal/tools/program/invocation.h"

namespace madrigal::cli {

// `own` and then the stock tools' common options, less those whose letters are in `left_out`.
std::vector<Option> WithStockOptions(std::vector<Option> own, std::string_view left_out = "");

inline constexpr Option kNameMapOption{"node-name-map", 0, "FILE", "names to show for node GUIDs"};

// From that option, or else the machine's own map.
internal::NameMap ReadNames(const Invocation& invocation);

// Anything but a number, such as "-y ask", prompts, which keeps a key off the command line.
absl::StatusOr<uint64_t> ReadKey(const std::string& text, const char* prompt);

// What the options and the configuration files ask for.
struct StockSettings {
  static absl::StatusOr<StockSettings> Read(const Invocation& invocation);

  PortChoice port;
  SmpOptions smp_options;  // Its `send` is for every class.
  SaOptions sa_options;
  bool asks_for_fdr10 = true;
};

// An open port, and the settings to use on it.
struct StockSession {
  // `qp` is the one that the command cannot do without.
  static absl::StatusOr<StockSession> Open(const Invocation& invocation, QpType qp);
  static StockSession On(Port port, StockSettings settings);

  // The map's name for the node, or else its description, either of them safe for a terminal.
  std::string NameOf(Guid node_guid, const std::string& description) const;

  Port port;
  SmpOptions smp_options;  // Its `send` is for every class.
  SaOptions sa_options;
  bool asks_for_fdr10 = true;
  std::optional<uint16_t> p_key;  // The one that -Y names.
  bool show_keys = false;
  StockVersion version;  // For the commands that set it.
  internal::NameMap names;
};

}  // namespace madrigal::cli
