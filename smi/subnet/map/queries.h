// Questions about a map that only the library's own checks and reports ask.
#pragma once

#include "madrigal/smi/subnet/lookup.h"
#include "madrigal/smi/subnet/map/descriptions.h"

namespace madrigal::internal {

// Whether both are the same end port. The planes of an XDR port each have a cable and a number,
// but share one GUID and one LID.
bool AreOneEndPort(const SubnetMap& map, PortRef one, PortRef other);
// Whether the node's name alone would leave open which port is meant.
bool NeedsPortNumber(const SubnetMap& map, PortRef ref);

}  // namespace madrigal::internal
