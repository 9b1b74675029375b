// madrigald as its users run it, and programs on it.
#pragma once

#include <memory>

#include "madrigal/test/support/process.h"

namespace madrigal::testing_support {

// A new folder in the test's own.
std::string NewFolder();

class DaemonProcess {
 public:
  // Returns once the socket is there. `program` may be another release's daemon.
  explicit DaemonProcess(const std::string& arguments, const CommandLine& environment = {},
                         std::string socket = NewFolder() + "/socket",
                         const std::string& program = DataPath("tools/madrigald"));

  const std::string& socket() const { return socket_; }
  std::string fabric() const { return "daemon:" + socket_; }
  Process& process() { return process_; }
  bool AwaitLog(std::string_view text, size_t times = 1) const;

  // A command of madrigal's.
  CommandLine Ours(const std::string& arguments) const;
  // A program of the peers' through 'madrigal exec': "sminfo", or "saquery -N".
  CommandLine Stock(const std::string& words, const std::string& from = "") const;
  // Throws if it fails.
  void Ctl(const std::string& arguments) const;

 private:
  std::string socket_;
  Process process_;
};

size_t CountOf(std::string_view text, std::string_view part);
// What a command prints. Throws if it fails.
std::string OutputOf(const CommandLine& command);

}  // namespace madrigal::testing_support
