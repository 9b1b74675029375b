#include "madrigal/al/base/status.h"
#include "madrigal/ca/diagnosis.h"
#include "madrigal/tools/cli/commands.h"
#include "madrigal/tools/cli/stock/stock_session.h"
#include "madrigal/tools/program/invocation.h"

namespace madrigal::cli {

namespace {

void PrintDiagnosis(const Invocation& invocation, const PortDiagnosis& port) {
  const std::string subject = port.ca_name.empty() ? "this machine"
                              : port.port ? fmt::format("{} port {}", port.ca_name, *port.port)
                                          : port.ca_name;
  invocation.Print("{}: {}\n  {}\n", subject,
                   port.result == "ok" ? "ok" : fmt::format("PROBLEM ({})", port.result),
                   port.finding);
  if (!port.remedy.empty()) invocation.Print("  Remedy: {}\n", port.remedy);
}

Json DiagnosisJson(const PortDiagnosis& port) {
  return Json::Object()
      .Set("adapter", port.ca_name.empty() ? Json::Null() : Json(port.ca_name))
      .Set("port", port.port ? Json(*port.port) : Json::Null())
      .Set("result", port.result)
      .Set("finding", port.finding)
      .Set("remedy", port.remedy.empty() ? Json::Null() : Json(port.remedy));
}

absl::Status RunDoctor(Invocation& invocation) {
  if (!invocation.arguments().operands().empty()) return UsageError("doctor takes no operand");
  ASSIGN_OR_RETURN(const PortChoice choice, invocation.ChosenPort());
  ASSIGN_OR_RETURN(const StockSettings settings, StockSettings::Read(invocation));
  ASSIGN_OR_RETURN(const Al al, invocation.OpenAl());
  bool is_usable = false;
  Json checks = Json::Array();
  for (const PortDiagnosis& port : DiagnosePorts(al, choice, settings.survey_options())) {
    PrintDiagnosis(invocation, port);
    checks.Append(DiagnosisJson(port));
    is_usable = is_usable || port.is_usable;
  }
  invocation.PrintJson(Json::Object().Set("usable", is_usable).Set("checks", std::move(checks)));
  return is_usable ? absl::OkStatus() : absl::UnavailableError("no port is ready for use");
}

}  // namespace

Command DoctorCommand() {
  return {.name = "doctor",
          .summary = "Find out why the fabric cannot be used from here",
          .details = "It examines every port, and exits with status 1 if none is ready for use.\n",
          .options = WithStockOptions({}, "DLGsKYev"),
          .examples = {"--fabric demo", "--fabric demo -C sim0 -P 1 --json"},
          .run = RunDoctor};
}

}  // namespace madrigal::cli
