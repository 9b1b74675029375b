#include "madrigal/tools/cli/run.h"

#include <cstdio>

#include "madrigal/al/internal/status.h"
#include "madrigal/al/internal/text.h"
#include "madrigal/tools/cli/help.h"
#include "madrigal/tools/cli/invocation.h"
#include "madrigal/tools/version.h"

namespace madrigal::cli {

int PrintAndFinish(const std::string& text) {
  return std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0 ? 0 : 1;
}

int PrintVersion(std::string_view who) {
  return PrintAndFinish(fmt::format("{} {}\n", internal::SplitOnce(who, ' ').first, kVersion));
}

int Fail(const std::string& who, const absl::Status& error, int status) {
  const bool usage = IsUsageError(error);
  const std::string hint = usage ? fmt::format("; see '{} --help'", who) : "";
  std::fputs(fmt::format("{}: {}{}\n", who, internal::Message(error), hint).c_str(), stderr);
  return usage ? kUsageStatus : status;
}

int RunCommand(const std::string& who, const Command& command, std::vector<std::string> words) {
  std::vector<Option> options = command.options;
  std::ranges::copy_if(CommonOptions(), std::back_inserter(options), [&](const Option& option) {
    const std::string_view name = option.name;
    return command.uses_a_fabric || name == "json" || name == "help" || name == "version";
  });
  absl::StatusOr<Arguments> arguments =
      Arguments::Parse(options, std::move(words), command.runs_a_program);
  if (!arguments.ok()) return Fail(who, arguments.status(), kUsageStatus);
  if (arguments->Has("help")) return PrintAndFinish(HelpFor(who, command, options));
  if (arguments->Has("version")) return PrintVersion(who);
  Invocation invocation(who, *std::move(arguments));
  absl::Status status = command.run(invocation);
  if (status.ok()) status = invocation.StartTrace();  // In case it opened no fabric.
  status.Update(invocation.Finish());
  return status.ok() ? invocation.exit_status() : Fail(who, status, command.failure_status());
}

}  // namespace madrigal::cli
