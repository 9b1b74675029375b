#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/ca/diagnosis.h"
#include "madrigal/tools/cli/commands.h"
#include "madrigal/tools/cli/stock/field_text.h"
#include "madrigal/tools/cli/stock/stock_session.h"

namespace madrigal::cli {

using namespace internal;

namespace {

std::string_view NameAt(size_t index, std::initializer_list<std::string_view> names) {
  return index < names.size() ? names.begin()[index] : "???";
}

std::string_view TypeName(NodeType type) {
  return NameAt(Raw(type), {"???", "CA", "Switch", "Router", "iWARP RNIC"});
}

std::string_view PhysicalStateName(PhysicalState state) {
  return NameAt(Raw(state),
                {"No state change", "Sleep", "Polling", "Disabled", "PortConfigurationTraining",
                 "LinkUp", "LinkErrorRecovery", "PhyTest"});
}

void PrintPort(const Invocation& invocation, const PortAttributes& port, bool alone) {
  invocation.Print("{}Port {}:\n", alone ? "" : "\t", port.number);
  const auto line = [&](std::string_view label, const auto& value) {
    invocation.Print("{}{}: {}\n", alone ? "" : "\t\t", label, value);
  };
  line("State", ToString(port.state));
  line("Physical state", PhysicalStateName(port.physical_state));
  line("Rate", fmt::format("{:g}{}", port.rate_gbps, port.fdr10 ? " (FDR10)" : ""));
  line("Base lid", Raw(port.lid));
  line("LMC", port.lmc);
  line("SM lid", Raw(port.sm_lid));
  line("Capability mask", fmt::format("{:#010x}", port.capability_mask));
  line("Port GUID", ToString(port.guid));
  line("Link layer", port.link_layer_name);
}

void PrintAdapter(const Invocation& invocation, const CaAttributes& ca) {
  invocation.Print(
      "{0} '{1}'\n\t{0} type: {2}\n\tNumber of ports: {3}\n\tFirmware version: {4}\n"
      "\tHardware version: {5}\n\tNode GUID: {6}\n\tSystem image GUID: {7}\n",
      TypeName(ca.node_type), ca.name, CleanDescription(ca.model),
      ca.ports.empty() ? 0 : ca.ports.back().number, CleanDescription(ca.firmware_version),
      CleanDescription(ca.hardware_version), ToString(ca.node_guid),
      ToString(ca.system_image_guid));
}

Json PortJson(const PortAttributes& port) {
  return Json::Object()
      .Set("number", port.number)
      .Set("state", ToString(port.state))
      .Set("physical_state", PhysicalStateName(port.physical_state))
      .Set("rate_gbps", port.rate_gbps)
      .Set("fdr10", port.fdr10)
      .Set("lid", Raw(port.lid))
      .Set("lmc", port.lmc)
      .Set("sm_lid", Raw(port.sm_lid))
      .Set("capability_mask", port.capability_mask)
      .Set("port_guid", ToString(port.guid))
      .Set("link_layer", port.link_layer_name);
}

Json AdapterJson(const CaAttributes& ca) {
  Json ports = Json::Array();
  for (const PortAttributes& port : ca.ports) ports.Append(PortJson(port));
  return Json::Object()
      .Set("name", ca.name)
      .Set("node_type", TypeName(ca.node_type))
      .Set("model", ca.model)
      .Set("firmware_version", ca.firmware_version)
      .Set("hardware_version", ca.hardware_version)
      .Set("node_guid", ToString(ca.node_guid))
      .Set("system_image_guid", ToString(ca.system_image_guid))
      .Set("ports", std::move(ports));
}

absl::Status ShowAdapter(const Invocation& invocation, const Al& al, const std::string& name,
                         std::optional<int64_t> only_port, Json& adapters) {
  ASSIGN_OR_RETURN(const Ca handle, al.OpenCa(name));
  ASSIGN_OR_RETURN(CaAttributes ca, handle.Query());
  ca.name = name;
  if (invocation.arguments().Has("port_list")) {
    for (const PortAttributes& port : ca.ports) {
      if (port.guid != Guid{0}) invocation.Print("{}\n", ToString(port.guid));
    }
  } else if (invocation.arguments().Has("short")) {
    PrintAdapter(invocation, ca);
  } else if (only_port) {
    std::erase_if(ca.ports, [&](const PortAttributes& port) { return port.number != *only_port; });
    if (ca.ports.empty()) return Error(Code::kNotFound, "{} has no port {}", name, *only_port);
    invocation.Print("{}: '{}'\n", TypeName(ca.node_type), ca.name);
    PrintPort(invocation, ca.ports[0], /*alone=*/true);
  } else {
    PrintAdapter(invocation, ca);
    for (const PortAttributes& port : ca.ports) PrintPort(invocation, port, /*alone=*/false);
  }
  adapters.Append(AdapterJson(ca));
  return absl::OkStatus();
}

absl::Status RunIbstat(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments();
  const std::vector<std::string>& operands = arguments.operands();
  ASSIGN_OR_RETURN(const PortChoice choice, invocation.ChosenPort());
  if (!operands.empty()) invocation.WarnIfGiven("Ca", "beside an operand that names the adapter");
  if (operands.size() > 1) invocation.WarnIfGiven("Port", "beside an operand that names the port");
  if (arguments.Has("port_list")) invocation.WarnIfGiven("list_of_cas", "with --port_list");
  const std::string wanted = operands.empty() ? choice.ca_name : operands[0];
  const std::optional<int64_t> only_port = operands.size() > 1
                                               ? invocation.LenientNumber(operands[1])
                                               : std::optional<int64_t>(choice.port);
  ASSIGN_OR_RETURN(const StockVersion version, StockVersion::Of(arguments));
  ASSIGN_OR_RETURN(const Al al, invocation.OpenAl());
  absl::StatusOr<std::vector<std::string>> names = SelectCas(al, wanted);
  // An adapter with two names is shown under the one that was asked for.
  if (names.ok() && !wanted.empty()) *names = {wanted};
  // Scripts loop over these lists, so an empty one is a result.
  const bool may_be_empty =
      wanted.empty() && (arguments.Has("list_of_cas") || arguments.Has("port_list"));
  if (!names.ok() && !may_be_empty) return names.status();
  if (!names.ok()) invocation.Warn(Message(names.status()));

  Json adapters = Json::Array();
  absl::Status first_failure;  // One broken adapter does not hide the others.
  for (const std::string& name : names.value_or(std::vector<std::string>())) {
    if (arguments.Has("list_of_cas") && !arguments.Has("port_list")) {
      invocation.Print("{}\n", name);
      adapters.Append(Json::Object().Set("name", name));
    } else {
      const absl::Status status = ShowAdapter(invocation, al, name, only_port, adapters);
      if (status.ok() || !version.only_warns_of_broken_adapter()) {
        first_failure.Update(status);
      } else {
        invocation.Warn(Message(status));
      }
    }
  }
  invocation.PrintJson(Json::Object().Set("adapters", std::move(adapters)));
  return first_failure;
}

}  // namespace

Command IbstatCommand() {
  return {.name = "ibstat",
          .summary = "Show the local adapters and their ports",
          .operands = "[ADAPTER [PORT]]",
          .options = WithStockOptions({{"list_of_cas", 'l', nullptr, "list the adapters' names"},
                                       {"short", 's', nullptr, "leave the ports out"},
                                       {"port_list", 'p', nullptr, "list the ports' GUIDs"},
                                       kStockVersionOption},
                                      "DeGKLsty"),
          .examples = {"--fabric demo", "--fabric demo sim0 1", "--fabric demo --json"},
          .stock = true,
          .run = RunIbstat};
}

}  // namespace madrigal::cli
