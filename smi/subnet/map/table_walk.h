// Follows one LID through linear forwarding tables that are in memory (IBA 18.2.4.3). The embedded
// fabric carries every packet with this walk, so it is a template and allocates nothing.
#pragma once

#include <concepts>
#include <optional>

#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal::internal {

// Real switches end a forwarding loop by the packet's lifetime. This limit stands in for that, and
// is far above the 126 hops between two ports that one manager can reach.
inline constexpr int kForwardingHopsMax = 400;

// A subnet's routes to one LID.
template <typename T>
concept RoutesToLid = requires(const T& routes, PortRef at) {
  { routes.IsSwitch(at.node) } -> std::same_as<bool>;
  { routes.IsDestination(at) } -> std::same_as<bool>;
  // A switch's table entry, which may be kNoRoute. Empty if the entry is not known.
  { routes.OutputPort(at.node) } -> std::convertible_to<std::optional<PortNumber>>;
};

struct WalkPosition {
  PortRef at;  // The port that the packet last came in by, or the port that it starts from.
  int hops = 0;
};

enum class WalkEnd : uint8_t {
  kArrived,
  kNoRoute,       // The switch's table has no port for the LID.
  kWrongAdapter,  // The tables lead to an adapter that is not the destination.
  kTooManyHops,
  kStopped,  // A table entry is not known, or `next_port` gave no port.
};

// Moves `position` along the route. `next_port(out)` takes the packet out of a port, which the node
// need not have, and returns the port at the link's other end, or an empty PortRef to stop there.
template <RoutesToLid Routes, std::invocable<PortRef> NextPort>
WalkEnd WalkTables(const Routes& routes, WalkPosition& position, NextPort next_port) {
  while (!routes.IsDestination(position.at)) {
    PortRef out = position.at;
    if (routes.IsSwitch(out.node)) {
      const std::optional<PortNumber> port = routes.OutputPort(out.node);
      if (!port) return WalkEnd::kStopped;
      if (*port == LinearForwardingTable::kNoRoute) return WalkEnd::kNoRoute;
      out.port = *port;
    } else if (position.hops > 0) {
      return WalkEnd::kWrongAdapter;
    }
    const PortRef next = next_port(out);
    if (!next) return WalkEnd::kStopped;
    position.at = next;
    if (++position.hops > kForwardingHopsMax) return WalkEnd::kTooManyHops;
  }
  return WalkEnd::kArrived;
}

}  // namespace madrigal::internal
