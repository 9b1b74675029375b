#include "madrigal/test/kernel/wire/programs.h"

#include <algorithm>

#include "madrigal/al/base/text.h"
#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/interop/ibsim.h"

namespace madrigal::testing_support {
namespace {

CommandLine WithTimeout(const std::string& text) {
  CommandLine words = SplitWords(text);
  const bool takes_one = words[0] == "check" || words[0] == "doctor" || words[0] == "sminfo" ||
                         words[0] == "ibroute" || words[0] == "ibnetdiscover" ||
                         words[0] == "iblinkinfo" || words[0] == "ibtracert" ||
                         CountOf(words[0], "query") > 0;
  if (takes_one && std::ranges::count(words, "-t") == 0)
    words.insert(words.begin() + 1, {"-t", "10000"});
  return words;
}

std::string SortedLines(const std::string& output) {
  std::vector<std::string> lines = SteadyLines(output);
  std::ranges::sort(lines);
  return internal::Join(lines, "\n");
}

testing::AssertionResult Verdict(bool holds, const CommandLine& command, const Finished& run) {
  return testing::AssertionResult(holds)
         << internal::Join(command, " ") << " ended with " << run.status << ":\n"
         << run.out.substr(0, 2000) << run.err;
}

testing::AssertionResult AgreesWithStock(const CommandLine& command, const std::string& words,
                                         int status) {
  const Finished stock = RunToEnd(Stock(words));
  if (stock.status != status) return Verdict(false, Stock(words), stock);
  const Finished ours = RunToEnd(command);
  if (ours.status != status) return Verdict(false, command, ours);
  const std::string expected = SortedLines(stock.out);
  const std::string actual = SortedLines(ours.out);
  return testing::AssertionResult(actual == expected)
         << words << ": " << FirstDifference(actual, expected);
}

}  // namespace

CommandLine Ours(const std::string& words) {
  return CommandLine{DataPath("tools/madrigal")} + WithTimeout(words);
}

CommandLine Stock(const std::string& words) {
  const CommandLine command = WithTimeout(words);
  return Peer("usr/sbin/" + command[0]) + CommandLine(command.begin() + 1, command.end());
}

CommandLine UnderExec(const std::string& options, const std::string& words) {
  const CommandLine stock = Stock(words);
  return CommandLine{stock[0]} + Ours("exec " + options + " --") +
         CommandLine(stock.begin() + 1, stock.end());
}

testing::AssertionResult Agree(const std::string& words, int status) {
  return AgreesWithStock(Ours(words), words, status);
}

testing::AssertionResult AgreeThrough(const DaemonProcess& daemon, const std::string& words) {
  return AgreesWithStock(UnderExec("--fabric " + daemon.fabric(), words), words, 0);
}

testing::AssertionResult BothFail(const std::string& words) {
  const Finished stock = RunToEnd(Stock(words));
  if (stock.status == 0) return Verdict(false, Stock(words), stock);
  return FailsWith(Ours(words), "madrigal " + SplitWords(words)[0] + ": ");
}

testing::AssertionResult Prints(const CommandLine& command, std::string_view text) {
  const Finished run = RunToEnd(command);
  return Verdict(run.status == 0 && Contains(run.out, text), command, run);
}

testing::AssertionResult FailsWith(const CommandLine& command, std::string_view text) {
  const Finished run = RunToEnd(command);
  return Verdict(run.status != 0 && Contains(run.err, text), command, run);
}

std::vector<std::string> SteadyLines(const std::string& output) {
  std::vector<std::string> lines;
  for (const std::string_view line : internal::Split(output, '\n')) {
    const auto has = [&](const char* part) { return line.find(part) != std::string_view::npos; };
    if (std::ranges::none_of(std::array{"# Topology file", "Data:..", "Pkts:.."}, has))
      lines.emplace_back(line);
  }
  return lines;
}

}  // namespace madrigal::testing_support
