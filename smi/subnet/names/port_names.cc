#include "madrigal/smi/subnet/names/port_names.h"

#include <fmt/format.h>

#include "madrigal/al/base/text.h"

namespace madrigal::internal {

std::string PortNames::Of(NodeIndex node) const { return Escaped(nodes_.NameOf(node)); }

std::string PortNames::WithPeer(PortRef ref) const {
  const PortRef peer = map_.port(ref).peer;
  return peer ? fmt::format("{} (to {})", Of(ref), Of(peer)) : Of(ref);
}

}  // namespace madrigal::internal
