#include "madrigal/test/support/daemon_process.h"

#include <filesystem>
#include <stdexcept>

namespace madrigal::testing_support {

std::string NewFolder() {
  static int count = 0;
  std::string folder = TestFolder() + "/folder." + std::to_string(++count);
  std::filesystem::create_directory(folder);
  return folder;
}

DaemonProcess::DaemonProcess(const std::string& arguments, const CommandLine& environment,
                             std::string socket, const std::string& program)
    : socket_(std::move(socket)),
      process_(environment + CommandLine{program, "--socket", socket_} + SplitWords(arguments)) {
  if (!AwaitLog("serving"))
    throw std::runtime_error("madrigald did not start: " + process_.ErrorsSoFar());
}

bool DaemonProcess::AwaitLog(std::string_view text, size_t times) const {
  return WaitFor([&] { return CountOf(process_.ErrorsSoFar(), text) >= times; });
}

CommandLine DaemonProcess::Ours(const std::string& arguments) const {
  return CommandLine{DataPath("tools/madrigal"), "--fabric", fabric()} + SplitWords(arguments);
}

CommandLine DaemonProcess::Stock(const std::string& words, const std::string& from) const {
  CommandLine program = SplitWords(words);
  program[0] = PeerPath("usr/sbin/" + program[0]);
  return CommandLine{"LD_LIBRARY_PATH=" + PeerPath("libraries")} +
         Ours(from.empty() ? "exec --" : "exec --from " + from + " --") + program;
}

void DaemonProcess::Ctl(const std::string& arguments) const { OutputOf(Ours("ctl " + arguments)); }

size_t CountOf(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

std::string OutputOf(const CommandLine& command) {
  Finished run = RunToEnd(command);
  if (run.status == 0) return std::move(run.out);
  std::string text;
  for (const std::string& word : command) text += word + " ";
  throw std::runtime_error(text + "ended with " + std::to_string(run.status) + ":\n" + run.out +
                           run.err);
}

}  // namespace madrigal::testing_support
