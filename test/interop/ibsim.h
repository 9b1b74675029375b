// ibsim with OpenSM on it, and our command beside the stock one.
#pragma once

#include <csignal>
#include <memory>

#include <gtest/gtest.h>

#include "madrigal/test/support/process.h"

namespace madrigal::testing_support {

class Ibsim {
 public:
  // On a socket name of its own.
  explicit Ibsim(const std::string& topology = DataPath("test/interop/fabric.net"));

  // Returns once the subnet is up.
  void StartOpenSm(const CommandLine& options = {});
  void StopOpenSm();
  Finished Stop() { return simulator_->Stop(SIGKILL); }
  const std::string& opensm_folder() const { return folder_; }
  // A command for ibsim's console.
  void Console(const std::string& line);

  // What ibsim-run does. It cannot be used itself, since it knows only the installed library's
  // path.
  CommandLine Attached(const CommandLine& command) const;
  Finished Ours(const std::string& tool, const std::string& arguments) const;
  Finished Stock(const std::string& tool, const std::string& arguments) const;

 private:
  std::string socket_name_;
  std::string folder_;
  std::unique_ptr<Process> simulator_;
  std::unique_ptr<Process> opensm_;
};

// Whether ours printed what the stock tool did and ended as it did. A stock tool prints its error
// on standard output, where ours must explain on standard error instead.
testing::AssertionResult SameOutcome(const Finished& ours, const Finished& stock);

// A manager's count of its activity moves between two runs of saquery.
std::string WithoutActivityCount(std::string text);
// For outputs that are too long to show.
std::string FirstDifference(const std::string& ours, const std::string& stock);

}  // namespace madrigal::testing_support
