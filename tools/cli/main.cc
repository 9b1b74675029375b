// The madrigal command: finds the subcommand, runs it and turns its outcome into an exit status.

#include <cstdio>

#include "madrigal/al/internal/status.h"
#include "madrigal/al/internal/text.h"
#include "madrigal/tools/cli/help.h"
#include "madrigal/tools/cli/invocation.h"

namespace madrigal::cli {
namespace {

using namespace internal;

constexpr const char* kVersion = "madrigal 0.1.0\n";
constexpr int kUsageStatus = 2;
constexpr int kStockFailureStatus = 255;

std::vector<Command> AllCommands() {
  return {SmpqueryCommand(), SaqueryCommand(), PerfqueryCommand(),
          IbstatCommand(),   EventsCommand(),  DoctorCommand()};
}

bool TakesNextWord(std::string_view word) {
  return std::ranges::any_of(CommonOptions(), [&](const Option& option) {
    return option.argument != nullptr &&
           (word == fmt::format("--{}", option.name) || word == fmt::format("-{}", option.letter));
  });
}

// Removes the first word that is neither an option nor the value of one.
std::optional<std::string> TakeCommandName(std::vector<std::string>& words) {
  for (size_t index = 0; index < words.size(); index += TakesNextWord(words[index]) ? 2U : 1U) {
    if (words[index].starts_with('-')) continue;
    std::string name = std::move(words[index]);
    words.erase(words.begin() + static_cast<ptrdiff_t>(index));
    return name;
  }
  return std::nullopt;
}

int Print(const std::string& text) {
  return std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0 ? 0 : 1;
}

int Fail(const std::string& who, const absl::Status& error, int status) {
  const bool usage = IsUsageError(error);
  const std::string hint = usage ? fmt::format("; see '{} --help'", who) : "";
  std::fputs(fmt::format("{}: {}{}\n", who, Message(error), hint).c_str(), stderr);
  return usage ? kUsageStatus : status;
}

int Run(const Command& command, std::vector<std::string> words) {
  const std::string who = fmt::format("madrigal {}", command.name);
  std::vector<Option> options = command.options;
  std::ranges::copy(CommonOptions(), std::back_inserter(options));
  absl::StatusOr<Arguments> arguments = Arguments::Parse(options, std::move(words));
  if (!arguments.ok()) return Fail(who, arguments.status(), kUsageStatus);
  if (arguments->Has("help")) return Print(HelpFor(command, options));
  if (arguments->Has("version")) return Print(kVersion);
  Invocation invocation(command.name, *std::move(arguments));
  absl::Status status = invocation.StartTrace();
  if (status.ok()) status = command.run(invocation);
  status.Update(invocation.Finish());
  return status.ok() ? 0 : Fail(who, status, command.stock ? kStockFailureStatus : 1);
}

int RunWithoutCommand(std::vector<std::string> words) {
  const absl::StatusOr<Arguments> arguments = Arguments::Parse(CommonOptions(), std::move(words));
  if (!arguments.ok()) return Fail("madrigal", arguments.status(), kUsageStatus);
  if (arguments->Has("version")) return Print(kVersion);
  if (arguments->Has("help")) return Print(Overview(AllCommands()));
  std::fputs(Overview(AllCommands()).c_str(), stderr);
  return kUsageStatus;
}

int Main(std::string_view program, std::vector<std::string> words) {
  const std::vector<Command> commands = AllCommands();
  auto command =
      std::ranges::find(commands, program.substr(program.rfind('/') + 1), &Command::name);
  if (command != commands.end() && command->stock) return Run(*command, std::move(words));
  std::optional<std::string> name = TakeCommandName(words);
  if (name == "help") {
    words.emplace_back("--help");
    name = TakeCommandName(words);
  }
  if (!name) return RunWithoutCommand(std::move(words));
  command = std::ranges::find(commands, *name, &Command::name);
  if (command != commands.end()) return Run(*command, std::move(words));
  return Fail("madrigal", UsageError("there is no command " + Quoted(*name)), kUsageStatus);
}

}  // namespace
}  // namespace madrigal::cli

int main(int argc, char** argv) {
  if (argc < 1) return 2;
  return madrigal::cli::Main(argv[0], {argv + 1, argv + argc});
}
