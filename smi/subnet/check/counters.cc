// Whether error counters rise, or can no longer show it.

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/check/checks.h"

namespace madrigal::internal {
namespace {

using Severity = Finding::Severity;
using Wide = PortCountersExtended;

// Congestion, multicast and sweeps raise these on sound hardware too.
bool RisesWithLoad(const Counter& counter) {
  return counter.bit == Wide::kReceiveSwitchRelayErrors.bit ||
         counter.bit == Wide::kTransmitDiscards.bit || counter.bit == Wide::kVl15Dropped.bit;
}

void CheckPort(PortRef ref, const PortReading& first, const PortReading& second,
               Findings& findings) {
  std::vector<std::string> rising;
  std::vector<std::string> saturated;
  Severity severity = Severity::kWarning;
  for (const Counter& counter : kErrorCounters) {
    const std::optional<CounterValue> before = first.Find(counter);
    const std::optional<CounterValue> after = second.Find(counter);
    if (after && after->is_saturated)
      saturated.push_back(fmt::format("{} is stuck at {}", counter.label, after->value));
    if (!before || !after) continue;
    // Another tool may have cleared it in between.
    const uint64_t rise = after->value - (after->value >= before->value ? before->value : 0);
    if (rise == 0) continue;
    rising.push_back(fmt::format("{} rose by {}", counter.label, rise));
    if (!RisesWithLoad(counter)) severity = Severity::kError;
  }
  if (!rising.empty())
    findings.push_back(
        {severity, Finding::Kind::kCounterRising, {ref}, Join(rising, ", ") + " at this end"});
  if (!saturated.empty()) {
    findings.push_back(
        {Severity::kWarning,
         Finding::Kind::kCounterSaturated,
         {ref},
         Join(saturated, ", ") + " at this end, and shows no more until it is cleared"});
  }
}

PortRef AnyPortOf(const SubnetMap& map, NodeIndex index) {
  const std::vector<SubnetPort>& ports = map.nodes[index].ports;
  const auto port =
      std::ranges::find_if(ports, [](const SubnetPort& each) { return each.info.has_value(); });
  return {index, static_cast<PortNumber>(port != ports.end() ? port - ports.begin() : 0)};
}

}  // namespace

void CheckCounters(const CounterSample& first, const CounterSample& second, const SubnetMap& map,
                   Findings& findings) {
  for (NodeIndex index = 0; index < second.size(); ++index) {
    const std::vector<PortReading>& before = first[index].ports;
    const std::vector<PortReading>& after = second[index].ports;
    absl::Status status = second[index].status;
    status.Update(first[index].status);
    for (const PortReading& reading : before) status.Update(reading.status);
    for (size_t place = 0; place < after.size(); ++place) {
      status.Update(after[place].status);
      CheckPort({index, after[place].port}, place < before.size() ? before[place] : PortReading(),
                after[place], findings);
    }
    if (status.ok()) continue;
    findings.push_back({Severity::kWarning,
                        Finding::Kind::kNoAnswer,
                        {AnyPortOf(map, index)},
                        "the node's counters cannot be read: " + Message(status)});
  }
}

}  // namespace madrigal::internal
