// Bounds the time that a program takes to obey a signal, whatever it is waiting for.
#pragma once

#include "madrigal/tools/program/invocation.h"
#include "madrigal/tools/program/signals.h"

namespace madrigal::cli {

// If the process is still there `grace` after one of `stops` has come, it closes its trace, warns,
// and exits with status 0, or 1 if the trace is not whole. `signals` must take those signals.
void EnforceStop(const Invocation& invocation, Signals& signals, const std::vector<int>& stops,
                 std::chrono::seconds grace);

}  // namespace madrigal::cli
