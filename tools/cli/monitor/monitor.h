// What top and events share.
#pragma once

#include "madrigal/ca/subnet_monitor.h"
#include "madrigal/tools/program/invocation.h"

namespace madrigal::cli {

// The monitor of the daemon that --fabric names. kFailedPrecondition says why there is none: the
// fabric is no daemon's, the daemon does not monitor, or the options name another port than its.
absl::StatusOr<SubnetMonitor> ConnectToMonitor(const Invocation& invocation);

// Its "guid", "type", "description" and "name", and unless it is a whole node its "port".
Json JsonOf(const NamedPort& port);

}  // namespace madrigal::cli
