#include "madrigal/tools/program/help.h"

#include <set>

#include <fmt/format.h>

namespace madrigal::cli {

std::string Overview(const std::vector<Command>& commands) {
  std::string text =
      "Usage: madrigal [--fabric SPEC] COMMAND [OPTION]... [OPERAND]...\n\nCommands:\n";
  for (const Command& command : commands)
    text += fmt::format("  {:<15}{}\n", command.name, command.summary);
  return text +
         "\nFabrics (--fabric, or the variable MADRIGAL_FABRIC):\n"
         "  rdma                        this machine's adapters (the default)\n"
         "  demo                        a small built-in fabric\n"
         "  sim:FILE                    a saved topology, brought up in this process\n"
         "  sim:fat-tree:RADIX:LEVELS   a generated one\n"
         "  daemon[:SOCKET]             whatever a running madrigald serves\n"
         "  replay:FILE                 the answers in a recording that --trace has made\n"
         "\nExamples:\n"
         "  madrigal smpquery --fabric demo portinfo 2 1\n"
         "  madrigal smpquery --help\n";
}

std::string HelpFor(std::string_view who, const Command& command,
                    const std::vector<Option>& options) {
  std::string text =
      fmt::format("Usage: {} [OPTION]... {}\n\n{}.\n", who, command.operands, command.summary);
  if (!command.details.empty()) text += fmt::format("\n{}", command.details);
  text += "\nOptions:\n";
  std::set<char> taken{0};
  for (const Option& option : options) {
    const std::string letter =
        taken.insert(option.letter).second ? fmt::format("-{},", option.letter) : "";
    const std::string name =
        fmt::format("--{} {}", option.name, option.argument != nullptr ? option.argument : "");
    text += fmt::format("  {:<4}{:<23}  {}\n", letter, name, option.help);
  }
  text += "\nExamples:\n";
  for (const std::string_view example : command.examples)
    text += fmt::format("  {} {}\n", who, example);
  return text;
}

}  // namespace madrigal::cli
