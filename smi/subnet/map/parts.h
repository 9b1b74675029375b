// The parts of a fabric's state, of which a saved form may hold only some.
#pragma once

#include <cstdint>
#include <string>

namespace madrigal::internal {

// A set of the bits below. The numbers are in snapshot files and in the daemon's protocol.
using PartSet = uint32_t;

struct Part {
  static constexpr PartSet kLids = 1U << 0;
  static constexpr PartSet kRates = 1U << 1;
  static constexpr PartSet kPortStates = 1U << 2;
  static constexpr PartSet kBestRates = 1U << 3;     // What each port supports.
  static constexpr PartSet kPortSettings = 1U << 4;  // The rest of PortInfo, and SwitchInfo.
  static constexpr PartSet kManagers = 1U << 5;
  static constexpr PartSet kRoutes = 1U << 6;
  static constexpr PartSet kPartitions = 1U << 7;
  static constexpr PartSet kVirtualLanes = 1U << 8;  // SL-to-VL maps and arbitration tables.
  static constexpr PartSet kCounters = 1U << 9;
  static constexpr PartSet kFirmware = 1U << 10;
  static constexpr PartSet kGroups = 1U << 11;  // With the services.
  static constexpr PartSet kAll = (1U << 12) - 1;

  static constexpr PartSet kSetByManager =
      kLids | kPortStates | kManagers | kRoutes | kPartitions | kVirtualLanes | kGroups;
};

// "routes, partitions and counters".
std::string DescribeParts(PartSet parts);

}  // namespace madrigal::internal
