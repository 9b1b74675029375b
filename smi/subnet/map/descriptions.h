// What can be told from a node's description.
#pragma once

#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal::internal {

// What a managed switch calls each of its chips: "MF0;core1:CS7500/L01/U1".
struct ManagedName {
  std::string_view system;  // "core1".
  std::string_view model;   // "CS7500".
  std::string_view place;   // "L01/U1", or outside a chassis "U1".
};
std::optional<ManagedName> ManagedNameIn(std::string_view description);

// "leaf3" for "MF0;leaf3:MQM9700/U1", and "core1/L01/U1" for a chip of a chassis. Any other
// description only loses its extra blanks.
std::string Shortened(std::string_view description);

// Whether it is empty, or the maker's or the driver's, and so the same on every such node.
bool IsFactoryDescription(std::string_view description);

// An adapter or a router, but not the aggregation engine that a switch with SHARP shows as an
// adapter.
bool IsHost(const SubnetNode& node);

// Whether it could be a host's name. Anything else means something to Slurm's parser.
bool IsPlainName(std::string_view name);
// The description's first word. Empty for an adapter that still has its maker's or its driver's
// description, as it does until its host has started.
std::optional<std::string> HostNameOf(const SubnetNode& node);
// The rest of the description: "mlx5_0" or "HCA-1".
std::string AdapterNameOf(const SubnetNode& node);

// The form in which names are compared: in lower case, with single spaces.
std::string Folded(std::string_view name);
// The order in which people sort names, with "leaf2" before "leaf10".
bool IsBeforeByName(std::string_view one, std::string_view other);

}  // namespace madrigal::internal
