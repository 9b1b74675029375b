// What can be told from a node's description.
#pragma once

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/names.h"

namespace madrigal::internal {

// What a managed switch calls each of its chips: "MF0;core1:CS7500/L01/U1".
struct ManagedName {
  std::string_view system;  // "core1".
  std::string_view model;   // "CS7500".
  std::string_view place;   // "L01/U1", or outside a chassis "U1".
};
std::optional<ManagedName> ManagedNameIn(std::string_view description);

// Whether it is empty, or the maker's or the driver's, and so the same on every such node.
bool IsFactoryDescription(std::string_view description);

// An adapter or a router, but not the aggregation engine that a switch with SHARP shows as an
// adapter.
bool IsHost(const SubnetNode& node);

// Whether it could be a host's name. Anything else means something to Slurm's parser.
bool IsPlainName(std::string_view name);
// A node with no ports for each name, so that SubnetNames can look those up.
SubnetMap MapOfNames(const NameMap& names);

// The description after the host's name: "mlx5_0" or "HCA-1".
std::string AdapterNameOf(const SubnetNode& node);

}  // namespace madrigal::internal
