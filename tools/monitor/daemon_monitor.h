#pragma once

#include "madrigal/ca/remote/monitor_source.h"
#include "madrigal/tools/program/invocation.h"

namespace madrigal::cli {

// The monitor of the daemon that --fabric names. kFailedPrecondition says why there is none: the
// fabric is no daemon's, the daemon does not monitor, or the options name another port than its.
absl::StatusOr<std::unique_ptr<remote::MonitorSource>> ConnectToMonitor(
    const Invocation& invocation);

}  // namespace madrigal::cli
