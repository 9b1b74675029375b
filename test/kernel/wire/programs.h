// Our commands and the stock tools, each straight on the guest's kernel.
#pragma once

#include <gtest/gtest.h>

#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {

// Each takes a tool's name and its arguments: "saquery -N". A query that names no timeout gets a
// long one, since the guest stands still while the machine is busy.
CommandLine Ours(const std::string& words);
CommandLine Stock(const std::string& words);
// A stock tool under 'madrigal exec', which gets `options`.
CommandLine UnderExec(const std::string& options, const std::string& words);

// Whether both end with `status` and print the same lines, in any order, leaving aside what changes
// by being read. With several devices give -C, since the two choose differently.
testing::AssertionResult Agree(const std::string& words, int status = 0);
// The same for a stock tool, run directly and through the daemon.
testing::AssertionResult AgreeThrough(const DaemonProcess& daemon, const std::string& words);
testing::AssertionResult BothFail(const std::string& words);
// Whether the command ends with status 0, or with another, and has `text` on the stream for that.
testing::AssertionResult Prints(const CommandLine& command, std::string_view text);
testing::AssertionResult FailsWith(const CommandLine& command, std::string_view text);

// An output without its date and the counters of traffic.
std::vector<std::string> SteadyLines(const std::string& output);

}  // namespace madrigal::testing_support
