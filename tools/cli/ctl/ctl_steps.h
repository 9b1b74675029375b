// The language of 'madrigal ctl', on its command line and in its scripts.
#pragma once

#include "madrigal/ca/remote/daemon_control.h"
#include "madrigal/tools/program/invocation.h"

namespace madrigal::cli {

using Step =
    std::function<absl::Status(const Invocation& invocation, remote::DaemonControl& daemon)>;

absl::StatusOr<Step> ParseStep(const std::vector<std::string>& words);
// One line for each form, for the help.
std::string ListSteps();

}  // namespace madrigal::cli
