// Changes to an embedded fabric.

#include "madrigal/mad/perf/counters.h"
#include "madrigal/mad/wire/attributes.h"
#include "madrigal/tools/python/native/bindings.h"

namespace madrigal::python {
namespace {

struct OpenSimulation : Resource {
  Simulation simulation;
};

using NodeName = const std::string&;

// What Python passes for each type of argument, and how it is converted.
template <typename T>
struct Argument {
  using Passed = T;
  static T From(T value) { return value; }
};
template <>
struct Argument<std::string_view> {
  using Passed = NodeName;
  static std::string_view From(NodeName name) { return name; }
};
template <>
struct Argument<PortNumber> {
  using Passed = int64_t;
  static PortNumber From(int64_t port) { return Fit<PortNumber>(port, "a port"); }
};
template <>
struct Argument<Lid> {
  using Passed = int64_t;
  static Lid From(int64_t lid) { return Lid{Fit<uint16_t>(lid, "a LID")}; }
};
template <>
struct Argument<Guid> {
  using Passed = uint64_t;
  static Guid From(uint64_t guid) { return Guid{guid}; }
};
template <>
struct Argument<LinkWidth> {
  using Passed = const std::string&;
  static LinkWidth From(Passed width) {
    const std::optional<LinkRate> rate = ParseLinkRate(width + "SDR");
    if (!rate) Refuse(fmt::format("'{}' is no link width, as '4X' is", width));
    return rate->width;
  }
};
template <>
struct Argument<LinkSpeed> {
  using Passed = const std::string&;
  static LinkSpeed From(Passed speed) {
    const std::optional<LinkRate> rate = ParseLinkRate("4x" + speed);
    if (!rate) Refuse(fmt::format("'{}' is no link speed, as 'EDR' is", speed));
    return rate->speed;
  }
};
template <>
struct Argument<const LinkLoad&> {
  using Passed = std::pair<double, double>;
  static LinkLoad From(Passed load) { return {load.first, load.second}; }
};
template <>
struct Argument<const FieldInfo&> {
  using Passed = const std::string&;
  static const FieldInfo& From(Passed name) {
    const FieldInfo* const field = FindField(kLayoutOf<PortCountersExtended>, name);
    if (field == nullptr || field->width != 64)
      Refuse(fmt::format("'{}' is no counter, as 'symbol_errors' is", name));
    return *field;
  }
};
template <>
struct Argument<const CounterField&> {
  using Passed = const std::string&;
  static CounterField From(Passed name) {
    const FieldInfo& field = Argument<const FieldInfo&>::From(name);
    return {field.name, field.label, field.bit, field.width};
  }
};

template <typename... Types>
auto Forwarding(absl::Status (Simulation::*change)(Types...) const) {
  return [change](const OpenSimulation& open, typename Argument<Types>::Passed... arguments) {
    const WithoutGil unlocked;
    Must((open.simulation.*change)(Argument<Types>::From(arguments)...));
  };
}

void SetAllFaults(const OpenSimulation& open, double loss, double duplicates, double reordering,
                  double reorder_delay, double hop_delay, double agent_delay, int64_t queue) {
  const WithoutGil unlocked;
  Must(open.simulation.SetFaults({loss, duplicates, reordering, DurationOf(reorder_delay),
                                  DurationOf(hop_delay), DurationOf(agent_delay),
                                  Fit<uint32_t>(queue, "an agent's queue")}));
}

}  // namespace

void BindSimulation(py::module_& module) {
  ResourceClass<OpenSimulation>(module, "Simulation")
      .def("set_faults", SetAllFaults)
      .def("set_link_up", Forwarding(&Simulation::SetLinkUp))
      .def("set_link_width", Forwarding(&Simulation::SetLinkWidth))
      .def("set_link_speed", Forwarding(&Simulation::SetLinkSpeed))
      .def("set_link_loss", Forwarding(&Simulation::SetLinkLoss))
      .def("set_link_load", Forwarding(&Simulation::SetLinkLoad))
      .def("set_link_stalled", Forwarding(&Simulation::SetLinkStalled))
      .def("connect_cable", Forwarding(&Simulation::ConnectCable))
      .def("move_cable", Forwarding(&Simulation::MoveCable))
      .def("remove_cable", Forwarding(&Simulation::RemoveCable))
      .def("set_lid", Forwarding(&Simulation::SetLid))
      .def("set_guid", Forwarding(&Simulation::SetGuid))
      .def("set_silent", Forwarding(&Simulation::SetSilent))
      .def("set_adapter_present", Forwarding(&Simulation::SetAdapterPresent))
      .def("move_manager", Forwarding(&Simulation::MoveManager))
      .def("stop_manager", Forwarding(&Simulation::StopManager))
      .def("add_to_counter", Forwarding(&Simulation::AddToCounter))
      .def("set_counter", Forwarding(&Simulation::SetCounter));
  module.def("open_simulation", [](const OpenFabric& open) {
    return Own<OpenSimulation>(Must(Unlocked([&] { return open.fabric.OpenSimulation(); })));
  });
}

}  // namespace madrigal::python
