// Showing the names of a node name map.
#pragma once

#include "madrigal/smi/subnet/names.h"

namespace madrigal::internal {

// The map's name for the node, or else its description, either of them safe for a terminal.
std::string ShownName(const NameMap& names, Guid node_guid, const std::string& description);

// Puts the map's names in place of descriptions.
void ApplyName(const NameMap& names, SubnetNode& node);
void ApplyNames(const NameMap& names, SubnetMap& map);

}  // namespace madrigal::internal
