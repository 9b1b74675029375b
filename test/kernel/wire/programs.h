// Our commands, the stock tools and OpenSM, each straight on the guest's kernel.
#pragma once

#include <csignal>

#include <gtest/gtest.h>

#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {

// Each takes a tool's name and its arguments: "saquery -N". A query that names no timeout gets a
// long one, since the guest stands still while the machine is busy.
CommandLine Ours(const std::string& words);
CommandLine Stock(const std::string& words);

// Whether both end with `status` and print the same lines, in any order, leaving aside what changes
// by being read. With several devices give -C, since the two choose differently.
testing::AssertionResult Agree(const std::string& words, int status = 0);
testing::AssertionResult BothFail(const std::string& words);
// Whether the command ends with status 0, or with another, and has `text` on the stream for that.
testing::AssertionResult Prints(const CommandLine& command, std::string_view text);
testing::AssertionResult FailsWith(const CommandLine& command, std::string_view text);

// An output without its date and the counters of traffic.
std::vector<std::string> SteadyLines(const std::string& output);

class KernelOpenSm {
 public:
  // Returns once the subnet is up. `settings` are lines of its configuration file.
  explicit KernelOpenSm(const std::string& device, const std::string& settings = "");

  std::string Log() const { return ReadWholeFile(folder_ + "/log"); }

 private:
  const std::string folder_ = NewFolder();
  Process process_;
};

// It sweeps only after a trap, and waits long for each answer.
inline constexpr const char* kPatientOpenSm = "sweep_interval 0\ntransaction_timeout 5000\n";

// Waits until the kernel says so of the device's first port.
bool AwaitActive(const std::string& device);

}  // namespace madrigal::testing_support
