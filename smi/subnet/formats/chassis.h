// The chassis into which 'ibnetdiscover -g' groups nodes.
#pragma once

#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal::internal {

// Where a chip of an InfiniScale IV director sits. The stock tool knows this of no later model.
struct ChassisSlot {
  enum class Kind : uint8_t { kSpine, kLine };

  Kind kind = Kind::kSpine;
  uint64_t number = 0;
  uint64_t chip = 0;
  std::string model;  // Safe for a terminal.
};
std::optional<ChassisSlot> SlotOf(const SubnetNode& node);

// Whether the port is on the front panel of a line board, where it has the same number.
bool IsExternalPort(const SubnetNode& node, size_t port);

struct Chassis {
  Guid guid{};
  std::vector<NodeIndex> nodes;  // Two or more, in the map's order.
};
// The nodes that share a system image GUID, in the order of those GUIDs.
std::vector<Chassis> ChassisOf(const SubnetMap& map);

}  // namespace madrigal::internal
