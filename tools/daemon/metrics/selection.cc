#include "madrigal/tools/daemon/metrics/selection.h"

#include <fnmatch.h>

#include <absl/strings/str_replace.h>

namespace madrigal::daemon {

using namespace internal;

namespace {

bool FitsEnd(const std::string& pattern, const PortLabel& end) {
  if (!end) return false;
  const auto fits = [&](const std::string& text) {
    return fnmatch(pattern.c_str(), text.c_str(), FNM_CASEFOLD) == 0;
  };
  const NodeLabel& node = *end.node;
  return fits(node.description) || fits(node.name) ||
         fits(node.description.substr(0, node.description.find(' ')));
}

bool FitsEitherEnd(const std::vector<std::string>& patterns, const PortStatus& port) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return FitsEnd(pattern, port.label) || FitsEnd(pattern, port.peer);
  });
}

}  // namespace

MetricsSelection MetricsSelection::Compact() {
  MetricsSelection selection{.has_port_states = false, .counters = {}};
  selection.counters.set(PlaceOf(PortCountersExtended::kTransmitData));
  selection.counters.set(PlaceOf(PortCountersExtended::kTransmitWait));
  return selection;
}

bool MetricsSelection::Includes(const PortStatus& port) const {
  if (ports != Ports::kAll && !port.label.is_on_switch()) return false;
  if (ports == Ports::kBetweenSwitches && !(port.peer && port.peer.is_on_switch())) return false;
  return (include.empty() || FitsEitherEnd(include, port)) && !FitsEitherEnd(exclude, port);
}

std::string SeriesNameOf(const CounterField& counter) {
  const std::string name(counter.name);
  return CountsWords(counter) ? absl::StrReplaceAll(name, {{"_data", "_bytes"}}) : name;
}

}  // namespace madrigal::daemon
