#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {

bool AreOneEndPort(const SubnetMap& map, PortRef one, PortRef other) {
  if (one == other || one.node != other.node) return one == other;
  const SubnetPort& first = map.port(one);
  const SubnetPort& second = map.port(other);
  // A port that did not give its PortInfo has no LID in the map.
  return first.guid == second.guid &&
         (first.lid == second.lid || !IsUnicast(first.lid) || !IsUnicast(second.lid));
}

bool NeedsPortNumber(const SubnetMap& map, PortRef ref) {
  const SubnetNode& node = map.nodes[ref.node];
  if (node.is_switch()) return ref.port != 0;
  return std::ranges::any_of(
      node.ports, [&](const SubnetPort& port) { return port.peer && &port != &map.port(ref); });
}

}  // namespace madrigal::internal
