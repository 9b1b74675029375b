// Which series the page has.
#pragma once

#include "madrigal/smi/subnet/monitor/port_status.h"

namespace madrigal::daemon {

struct MetricsSelection {
  enum class Ports : uint8_t { kAll, kOfSwitches, kBetweenSwitches };

  // The least that the alert rules and the dashboard need.
  static MetricsSelection Compact();

  bool Includes(const internal::PortStatus& port) const;
  bool operator==(const MetricsSelection&) const = default;

  // Each port's own state and flaps, and whether its counters were read.
  bool has_port_states = true;
  internal::WatchedCounterSet counters = ~internal::WatchedCounterSet();
  Ports ports = Ports::kAll;
  // Shell patterns, for the description, the name or the host at either end of a cable.
  std::vector<std::string> include;
  std::vector<std::string> exclude;
};

// As in the counter's series: "symbol_errors" or "transmit_bytes".
std::string SeriesNameOf(const CounterField& counter);

}  // namespace madrigal::daemon
