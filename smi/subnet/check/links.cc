// Whether each link is up, and set alike at both ends.

#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

using Kind = Finding::Kind;

bool IsShortOfActive(const SubnetPort& port) {
  if (!port.info) return false;
  const PhysicalState physical = port.info->Get(PortInfo::kPhysicalState);
  if (StateOf(port) != PortState::kDown) return StateOf(port) != PortState::kActive;
  return physical == PhysicalState::kTraining || physical == PhysicalState::kErrorRecovery;
}

std::string MtuText(const PortInfo& info) {
  const uint8_t code = Raw(info.Get(PortInfo::kNeighborMtu));
  return code >= 1 && code <= 5 ? std::to_string(128 << code) : fmt::format("code {}", code);
}

}  // namespace

// The manager sets the MTU before it arms a port.
void CheckMtus(const SubnetMap& map, Findings& findings) {
  for (const auto& [near, far] : CablesOf(map)) {
    const std::optional<PortInfo>& one = map.port(near).info;
    const std::optional<PortInfo>& other = map.port(far).info;
    if (!one || !other ||
        std::min(StateOf(map.port(near)), StateOf(map.port(far))) < PortState::kArmed ||
        one->Get(PortInfo::kNeighborMtu) == other->Get(PortInfo::kNeighborMtu)) {
      continue;
    }
    findings.push_back({.kind = Kind::kMtu,
                        .ports = {near},
                        .text = fmt::format("the MTU is {} at this end and {} at the other",
                                            MtuText(*one), MtuText(*other))});
  }
}

std::vector<PortRef> PortsShortOfActive(const SubnetMap& map) {
  std::vector<PortRef> ports;
  for (NodeIndex index = 0; index < map.nodes.size(); ++index) {
    const SubnetNode& node = map.nodes[index];
    // A base port 0 has no state of its own.
    for (size_t number = node.enhanced_port0 ? 0 : 1; number < node.ports.size(); ++number) {
      if (IsShortOfActive(node.ports[number]))
        ports.push_back({index, static_cast<PortNumber>(number)});
    }
  }
  return ports;
}

void CheckPortStates(const SubnetMap& map, Findings& findings) {
  if (IsLocalPortDown(map) && !IsShortOfActive(map.port(map.origin))) {
    findings.push_back({.kind = Kind::kPortState,
                        .ports = {map.origin},
                        .text = "the local port is down, so nothing beyond it can be seen"});
  }
  for (const PortRef ref : PortsShortOfActive(map)) {
    const SubnetPort& port = map.port(ref);
    if (port.peer && port.peer < ref && IsShortOfActive(map.port(port.peer))) continue;
    const PortState state = StateOf(port).value_or(PortState::kDown);
    findings.push_back(
        {.kind = Kind::kPortState,
         .ports = {ref},
         .text = state == PortState::kDown
                     ? "the port sees a signal, but its link does not finish training"
                     : fmt::format("the port is in {}, and no manager has made it Active",
                                   ToString(state))});
  }
}

}  // namespace madrigal::internal
