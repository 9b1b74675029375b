// The daemon's socket in the file system.
#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>

#include <absl/status/statusor.h>

#include "madrigal/al/base/descriptor.h"

namespace madrigal::daemon {

class SocketFile {
 public:
  // Takes the path for this process. It fails if a live daemon has it, or if it is no socket.
  static absl::StatusOr<std::unique_ptr<SocketFile>> Reserve(const std::string& path);
  explicit SocketFile(std::string path) : path_(std::move(path)) {}
  ~SocketFile();

  // Makes the socket appear, already listening and with its permissions, in place of a stale one.
  absl::StatusOr<int> Publish(mode_t mode, std::optional<gid_t> group);
  // Without a group, the socket has the daemon's.
  absl::Status SetGroup(std::optional<gid_t> group) const;

 private:
  std::string lock_path() const { return path_ + ".lock"; }
  absl::Status Lock();
  absl::Status RemoveIfStale() const;

  const std::string path_;
  internal::Descriptor lock_;
  internal::Descriptor socket_;
};

}  // namespace madrigal::daemon
