// The performance management agent (IBA 16.1). No I/O.
#pragma once

#include "madrigal/ca/simulation.h"
#include "madrigal/smi/agent/node_state.h"

namespace madrigal::internal {

// Where an agent that redirects takes its requests. No program's QP has so low a number.
inline constexpr uint32_t kRedirectedPmaQp = 0x10;

class AgentQuirks {
 public:
  bool Has(AgentQuirk quirk) const { return (bits_ >> Raw(quirk) & 1U) != 0; }
  void Set(AgentQuirk quirk, bool on) {
    bits_ = on ? bits_ | 1U << Raw(quirk) : bits_ & ~(1U << Raw(quirk));
  }

 private:
  uint32_t bits_ = 0;
};

struct PerfNode {
  NodeState& state;
  PortNumber arrival_port;
  uint32_t arrival_qp;
  AgentQuirks quirks;
};

// Whether the agent takes this MAD, as firmware does before any program sees it.
bool IsForPma(ByteView mad);
// Whether the agent knows the MAD's attribute. A program on the node may serve the others.
bool IsKnownToPma(ByteView mad);

// Turns the request into its response.
void HandlePerfMad(const PerfNode& node, ByteSpan mad);

}  // namespace madrigal::internal
