#include "madrigal/tools/cli/smpquery/smpquery.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/tools/cli/smpquery/smp_operations.h"
#include "madrigal/tools/cli/stock/explain.h"

namespace madrigal::cli {

using namespace internal;

namespace {

absl::StatusOr<SmpOperation> FindOperation(std::string_view name) {
  std::vector<std::string> names;
  for (const SmpOperation& operation : SmpOperations()) {
    if (EqualsIgnoringCase(name, operation.name) || EqualsIgnoringCase(name, operation.alias))
      return operation;
    names.emplace_back(operation.name);
  }
  return Error(Code::kInvalidArgument, "there is no operation {}; use one of {}", Quoted(name),
               Join(names, ", "));
}

absl::Status RunSmpquery(Invocation& invocation) {
  std::span<const std::string> operands = invocation.arguments().operands();
  if (operands.size() < 2) return UsageError("an operation and an address are needed");
  ASSIGN_OR_RETURN(const SmpOperation operation, FindOperation(operands[0]));
  operands = operands.subspan(1);
  ASSIGN_OR_RETURN(StockSession session, StockSession::Open(invocation, QpType::kSmi));
  ASSIGN_OR_RETURN(session.version, StockVersion::Of(invocation.arguments()));
  ASSIGN_OR_RETURN(const SmpClient smp, session.port.OpenSmpClient(session.smp_options));
  ASSIGN_OR_RETURN(const Target target,
                   TakeTarget(invocation, session, operands, {.port_follows = true}));
  const auto port = static_cast<uint32_t>(
      operation.takes_port && !operands.empty() ? invocation.LenientNumber(operands[0]) : 0);
  Json result = Json::Object().Set("operation", operation.name).Set("target", target.text);
  if (operation.takes_port) result.Set("port", port);
  RETURN_IF_ERROR(Explained(operation.run({invocation, session, smp, target, port, result}),
                            session, target.route));
  invocation.PrintJson(result);
  return absl::OkStatus();
}

std::string ListOperations() {
  std::string text = "Operations, in any case:\n";
  for (const SmpOperation& operation : SmpOperations()) {
    text += fmt::format("  {:<24}  ADDRESS{}\n",
                        fmt::format("{} ({})", operation.name, operation.alias),
                        operation.takes_port ? " [PORT]" : "");
  }
  return text;
}

}  // namespace

Command SmpqueryCommand() {
  return {
      .name = "smpquery",
      .summary = "Read a node's subnet-management attributes",
      .operands = "OPERATION ADDRESS [PORT]",
      .details = ListOperations(),
      .options = WithStockOptions(
          {{"combined", 'c', nullptr, "the address is a switch's LID and then a directed route"},
           {"extended", 'x', nullptr, "tell the port that extended speeds are understood"},
           kStockVersionOption}),
      .examples = {"--fabric demo portinfo 2 1", "--fabric demo -D nodedesc 0,1,3",
                   "--fabric demo -c nodeinfo 2 0,3",
                   "--fabric demo -G --json switchinfo 0x0002c90200400000"},
      .stock = true,
      .run = RunSmpquery};
}

}  // namespace madrigal::cli
