// Who may do what, and how much of it.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace madrigal::daemon {

// All but the first are for each client.
struct Limits {
  size_t clients = 1024;
  size_t objects = 1024;
  size_t requests_in_flight = 256;
  size_t requests_pending = 16384;  // In flight or waiting for their turn.
  size_t queued_bytes = size_t{128} << 20;
  size_t qps = 16384;  // Of a software adapter.

  // For a client that may only read, who might open hundreds of connections.
  Limits ForReader() const;

  bool operator==(const Limits&) const = default;
};

// What the kernel says of the process at the other end of a socket.
struct Credentials {
  static absl::StatusOr<Credentials> Of(int socket);

  pid_t pid = 0;
  uid_t uid = 0;
  std::vector<gid_t> groups;
  std::string program;  // For people only: a process may call itself anything.
};

struct Policy {
  bool GivesFullAccess(const Credentials& client) const;

  std::optional<gid_t> group;
  Limits limits;
};

}  // namespace madrigal::daemon
