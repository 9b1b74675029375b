// The performance management agent (IBA 16.1). No I/O.
#pragma once

#include <absl/functional/function_ref.h>

#include "madrigal/mad/perf/internal/counters.h"

namespace madrigal::internal {

struct PerfNode {
  PortNumber first_port;  // 0 on a switch.
  PortNumber last_port;
  PortNumber arrival_port;
  absl::FunctionRef<PortCounterSet&(PortNumber)> counters;
};

// Whether the agent takes this MAD, as firmware does before any program sees it.
bool IsForPma(ByteView mad);

// Turns the request into its response.
void HandlePerfMad(const PerfNode& node, ByteSpan mad);

}  // namespace madrigal::internal
