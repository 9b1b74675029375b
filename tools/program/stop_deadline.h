// Bounds the time that a program takes to obey a signal, whatever it is waiting for.
#pragma once

#include "madrigal/tools/program/invocation.h"
#include "madrigal/tools/program/signals.h"

namespace madrigal::cli {

// The usual end and an enforced one may both close the trace. The second waits for the first, and
// gets its result.
absl::Status StopTraceOnce();

// If the process is still there `grace` after one of `stops` has come, it closes its trace, warns,
// and exits with status 0, or 1 if the trace is not whole. `signals` must take those signals.
void EnforceStop(const Invocation& invocation, Signals& signals, const std::vector<int>& stops,
                 std::chrono::seconds grace);

}  // namespace madrigal::cli
