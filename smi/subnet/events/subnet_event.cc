#include "madrigal/smi/subnet/events/subnet_event.h"

#include <fmt/format.h>

namespace madrigal::internal {

std::string_view NameOf(SubnetEvent::Kind kind) {
  static constexpr std::string_view kNames[] = {"link_down",
                                                "link_up",
                                                "link_flapped",
                                                "link_slower",
                                                "link_faster",
                                                "link_moved",
                                                "link_change_reported",
                                                "error_burst",
                                                "node_gone",
                                                "node_silent",
                                                "node_back",
                                                "node_new",
                                                "manager_moved",
                                                "manager_lost",
                                                "manager_found",
                                                "manager_conflict",
                                                "key_violation",
                                                "other_trap",
                                                "monitor_blind",
                                                "monitor_sees"};
  static_assert(std::size(kNames) == Raw(SubnetEvent::Kind::kMonitorSees) + 1);
  return kNames[Raw(kind)];
}

std::string Within(const TimeSpan& span) {
  return span.length() >= std::chrono::seconds(1) ? " in " + Roughly(span.length()) : "";
}

}  // namespace madrigal::internal
