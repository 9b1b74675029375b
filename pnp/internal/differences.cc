#include "madrigal/pnp/internal/differences.h"

namespace madrigal::internal {
namespace {

using Type = PnpEventType;

// As in the Windows AL. A port can only go back by way of Down, so that step is filled in.
std::vector<Type> StateEvents(PortState before, PortState after) {
  before = std::clamp(before, PortState::kDown, PortState::kActive);
  after = std::clamp(after, PortState::kDown, PortState::kActive);
  if (before == after) return {};
  if (after == PortState::kDown) return {Type::kPortDown};
  if (after == PortState::kInit) {
    return before == PortState::kDown ? std::vector{Type::kPortInit}
                                      : std::vector{Type::kPortDown, Type::kPortInit};
  }
  if (after == PortState::kArmed) {
    return before < after ? std::vector{Type::kPortArmed}
                          : std::vector{Type::kPortDown, Type::kPortInit, Type::kPortArmed};
  }
  return before == PortState::kDown
             ? std::vector{Type::kPortInit, Type::kPortArmed, Type::kPortActive}
             : std::vector{Type::kPortActive};
}

PnpEvent EventOf(Type type, const CaAttributes& ca,
                 std::optional<PortAttributes> port = std::nullopt) {
  return {type, ca.name, ca.node_guid, std::move(port)};
}

}  // namespace

void DescribeArrival(const CaAttributes& ca, std::vector<PnpEvent>& events) {
  events.push_back(EventOf(Type::kCaAdded, ca));
  for (const PortAttributes& port : ca.ports) {
    events.push_back(EventOf(Type::kPortAdded, ca, port));
    if (port.state <= PortState::kDown) events.push_back(EventOf(Type::kPortDown, ca, port));
    if (port.state >= PortState::kInit) events.push_back(EventOf(Type::kPortInit, ca, port));
    if (port.state >= PortState::kArmed) events.push_back(EventOf(Type::kPortArmed, ca, port));
    if (port.state >= PortState::kActive) events.push_back(EventOf(Type::kPortActive, ca, port));
  }
}

void DescribeRemoval(const CaAttributes& ca, std::vector<PnpEvent>& events) {
  for (PortAttributes port : ca.ports) {
    if (std::exchange(port.state, PortState::kDown) > PortState::kDown)
      events.push_back(EventOf(Type::kPortDown, ca, port));
    events.push_back(EventOf(Type::kPortRemoved, ca, port));
  }
  events.push_back(EventOf(Type::kCaRemoved, ca));
}

void DescribeChange(const CaAttributes& ca, const PortAttributes& before,
                    const PortAttributes& after, PortNews news, std::vector<PnpEvent>& events) {
  const auto add = [&](bool happened, Type type) {
    if (happened) events.push_back(EventOf(type, ca, after));
  };
  const PortState lowest = news.went_down ? PortState::kDown : before.state;
  for (const Type type : StateEvents(before.state, lowest)) add(true, type);
  for (const Type type : StateEvents(lowest, after.state)) add(true, type);
  // The tables mean nothing until the manager has armed the port.
  const bool stayed_up = lowest >= PortState::kArmed && after.state >= PortState::kArmed;
  add(stayed_up && before.p_keys != after.p_keys, Type::kPKeysChanged);
  add(stayed_up && (before.gids != after.gids || before.gid() != after.gid()), Type::kGidsChanged);
  add(before.lid != after.lid || before.lmc != after.lmc, Type::kLidChanged);
  add(before.sm_lid != after.sm_lid || before.sm_sl != after.sm_sl, Type::kSmChanged);
  add(before.subnet_timeout != after.subnet_timeout, Type::kSubnetTimeoutChanged);
  add(news.reregister, Type::kClientReregister);
}

}  // namespace madrigal::internal
