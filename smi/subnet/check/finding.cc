#include "madrigal/smi/subnet/check/finding.h"

namespace madrigal::internal {

std::string_view NameOf(Finding::Severity severity) {
  return severity == Finding::Severity::kError ? "error" : "warning";
}

std::string_view NameOf(Finding::Kind kind) {
  static constexpr std::array<std::string_view, Raw(Finding::Kind::kCounterSaturated) + 1> kNames{
      "manager",          "duplicate_guid",
      "duplicate_lid",    "no_answer",
      "forwarding_loop",  "forwarding_hole",
      "port_state",       "link_rate",
      "counter_rising",   "mtu",
      "partition",        "slower_than_neighbors",
      "counter_saturated"};
  return kNames[Raw(kind)];
}

}  // namespace madrigal::internal
