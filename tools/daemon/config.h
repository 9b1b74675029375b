// The daemon's configuration file. madrigald.toml shows every key.
#pragma once

#include <variant>

#include "madrigal/ca/port.h"
#include "madrigal/ca/server/policy.h"
#include "madrigal/tools/daemon/metrics/selection.h"

namespace madrigal::daemon {

struct GroupOptions {
  McMemberRecord record;
  uint64_t mask = 0;
  uint8_t join_state = 0;

  bool operator==(const GroupOptions&) const = default;
};

// Something to keep at the SA.
struct ConfiguredRegistration {
  std::string ca;  // Empty for the daemon's default, like the port.
  std::optional<PortNumber> port;
  std::variant<GroupOptions, ServiceRecord, Trap> subject;

  bool operator==(const ConfiguredRegistration&) const = default;
};

// "join ff12::1", "service 0x2a" or "subscription to trap 64", with the port if it names one.
std::string ToString(const ConfiguredRegistration& configured);

struct Config {
  Policy policy;
  bool answers_ping = true;
  MetricsSelection metrics;
  std::vector<ConfiguredRegistration> registrations;
};

// An error names the file, the line and the key.
absl::StatusOr<Config> LoadConfig(const std::string& path);

}  // namespace madrigal::daemon
