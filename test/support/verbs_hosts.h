// A daemon, and Debian's verbs programs on its hosts. Where the test is root, they all run as
// nobody.
#pragma once

#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {

class VerbsHosts {
 public:
  explicit VerbsHosts(const std::string& daemon_arguments = "--fabric demo");

  // The tests' own folders are closed to other users, so what the programs need is copied. This
  // copies one more file of the test's data, and returns its new path.
  static std::string Share(const std::string& name);
  // Of a file in the folder that the programs can read.
  static std::string PathOf(const std::string& name);
  // Runs a command with our programs and the peers' on its path, in a folder that it may write.
  static CommandLine Unprivileged(const CommandLine& command);

  DaemonProcess& daemon() { return daemon_; }
  std::string AddressOf(int host) const;
  CommandLine On(int host, const std::string& words) const;
  // For a daemon with no manager. Returns once the subnet is up.
  std::unique_ptr<Process> StartOpenSm() const;
  // Returns once the program listens. `port_option` is how it takes its TCP port, which `words`
  // then has.
  std::unique_ptr<Process> Serve(int host, std::string& words,
                                 const std::string& port_option = "-p") const;
  // The program's server on host 1 and its client on host 6. Returns what both print, and throws if
  // either fails.
  std::string RunPair(std::string words) const;

 private:
  DaemonProcess daemon_;
};

}  // namespace madrigal::testing_support
