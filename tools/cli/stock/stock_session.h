// What the commands named after infiniband-diags tools share: its common options, its configuration
// file and its name map.
#pragma once

#include "madrigal/smi/subnet/formats/name_map.h"
#include "madrigal/tools/program/invocation.h"

namespace madrigal::cli {

// `own` and then the stock tools' common options, less those whose letters are in `left_out`.
std::vector<Option> WithStockOptions(std::vector<Option> own, std::string_view left_out = "");

inline constexpr Option kNameMapOption{"node-name-map", 0, "FILE", "names to show for node GUIDs"};

// From that option, or else the machine's own map.
internal::NameMap ReadNames(const Invocation& invocation);

// Anything but a number, such as "-y ask", prompts, which keeps a key off the command line.
absl::StatusOr<uint64_t> ReadKey(const std::string& text, const char* prompt);

// An open port, and the settings to use on it.
struct StockSession {
  static absl::StatusOr<StockSession> Open(const Invocation& invocation);

  // The map's name for the node, or else its description, either of them safe for a terminal.
  std::string NameOf(Guid node_guid, const std::string& description) const;

  Port port;
  SmpOptions smp_options;  // Its `send` is for every class.
  SaOptions sa_options;
  bool show_keys = false;
  internal::NameMap names;
};

}  // namespace madrigal::cli
