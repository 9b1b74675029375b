// The machine's adapters, as libibumad reads them from sysfs.
#pragma once

#include "madrigal/al/al.h"

namespace madrigal::internal {

struct DevicePort {
  std::string name;
  PortNumber number = 0;
};

absl::StatusOr<std::vector<std::string>> ListAdapters();
absl::StatusOr<CaAttributes> ReadAdapter(const std::string& name);

// The device that carries a port's QP0 or QP1. That is the port's own, unless it has several
// planes: it then appears as two devices with one port GUID, of which the one marked "SM disabled"
// has QP1.
DevicePort FindCarrier(const std::string& name, const PortAttributes& port, QpType type);

// The first line of a file in sysfs, or nothing if it cannot be read.
std::optional<std::string> ReadSysfs(const std::string& path);

}  // namespace madrigal::internal
