#pragma once

#include "madrigal/smi/subnet/map/snapshot.h"

namespace madrigal::internal {

// Replaces all that could name a site or a machine: descriptions, GUIDs, subnet prefixes, the
// addresses in multicast GIDs, and services' names and data. What was equal stays equal and GUIDs
// keep their order, so a check finds the same.
void Anonymize(Snapshot& snapshot);

}  // namespace madrigal::internal
