#include "madrigal/smi/subnet/check.h"

namespace madrigal {

std::string ToString(Finding::Severity severity) {
  static constexpr std::array<std::string_view, 3> kNames{"error", "warning", "note"};
  return std::string(kNames[Raw(severity)]);
}

std::string ToString(Finding::Kind kind) {
  static constexpr std::array<std::string_view, Raw(Finding::Kind::kUnnamed) + 1> kNames{
      "manager",
      "duplicate_guid",
      "duplicate_lid",
      "no_lid",
      "no_answer",
      "forwarding_loop",
      "forwarding_hole",
      "credit_loop",
      "multicast_loop",
      "multicast_hole",
      "port_state",
      "link_rate",
      "counter_rising",
      "mtu",
      "partition",
      "slower_than_neighbors",
      "counter_saturated",
      "possible_credit_loop",
      "shut_out",
      "wrong_rail",
      "fewer_uplinks",
      "fewer_adapters",
      "counted_errors",
      "congestion",
      "mixed_firmware",
      "same_name",
      "unnamed"};
  return std::string(kNames[Raw(kind)]);
}

}  // namespace madrigal
