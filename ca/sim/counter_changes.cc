#include "madrigal/ca/sim/counter_changes.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"

namespace madrigal::internal {
namespace {

// Adds the names of the attribute's other counters to `others`.
template <typename Attribute, typename Value>
std::optional<Field<Attribute, Value>> CounterCalled(std::string_view name,
                                                     std::vector<std::string>& others) {
  for (const FieldInfo& field : Attribute::kFields) {
    if (field.format != FieldFormat::kDecimal || field.width != 8 * sizeof(Value)) continue;
    if (EqualsIgnoringCase(field.name, name) || EqualsIgnoringCase(field.label, name) ||
        EqualsIgnoringCase(field.label, "Port" + std::string(name)))
      return Field<Attribute, Value>(field.name, field.label, field.bit, field.width);
    others.emplace_back(field.name);
  }
  return std::nullopt;
}

// Returns whether the change names one of these details.
template <typename Details>
bool ChangeDetail(PortCounterSet& counters, Details& details, const FabricChange& change,
                  std::vector<std::string>& others) {
  const auto cause = CounterCalled<Details, uint16_t>(change.counter, others);
  if (cause && change.kind == FabricChange::Kind::kAddToCounter) {
    counters.Add(*cause, change.value);
  } else if (cause) {
    details.Set(*cause, static_cast<uint16_t>(std::min<uint64_t>(change.value, UINT16_MAX)));
  }
  return cause.has_value();
}

}  // namespace

absl::Status ChangeCounter(Nodes& nodes, PortRef port, const FabricChange& change) {
  nodes.network().cables().CatchUp(port.node);
  PortCounterSet& counters = nodes.subnet().port(port).Counters();
  std::vector<std::string> names;
  if (const auto counter = CounterCalled<PortCountersExtended, uint64_t>(change.counter, names)) {
    if (change.kind == FabricChange::Kind::kAddToCounter) {
      nodes.port_errors().Add(port, *counter, change.value);
    } else {
      counters.Set(*counter, change.value);
    }
    return absl::OkStatus();
  }
  if (ChangeDetail(counters, counters.receive_details, change, names) ||
      ChangeDetail(counters, counters.discard_details, change, names))
    return absl::OkStatus();
  return Error(Code::kNotFound, "no counter is called {}; there are {}", Quoted(change.counter),
               Join(names, ", "));
}

}  // namespace madrigal::internal
