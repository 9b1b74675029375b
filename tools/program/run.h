// Runs a command and turns its outcome into an exit status.
#pragma once

#include "madrigal/tools/program/command.h"

namespace madrigal::cli {

inline constexpr int kUsageStatus = 2;

// `who` is what the user typed to run it, such as "madrigal smpquery".
int RunCommand(const std::string& who, const Command& command, std::vector<std::string> words);

// Each returns the exit status.
int PrintAndFinish(std::string_view who, const std::string& text);
int PrintVersion(std::string_view who);
int Fail(const std::string& who, const absl::Status& error, int status);

}  // namespace madrigal::cli
