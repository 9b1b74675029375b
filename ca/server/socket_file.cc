#include "madrigal/ca/server/socket_file.h"

#include <sys/file.h>
#include <sys/stat.h>

#include <filesystem>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/ca/protocol/socket_path.h"

namespace madrigal::daemon {
namespace {

using namespace internal;

absl::Status InUse(const std::string& path) {
  return Error(Code::kAlreadyExists,
               "a daemon is running on {} already; stop it, or give this one another --socket",
               Escaped(path));
}

absl::Status ChangeGroup(const std::string& path, gid_t group) {
  if (lchown(path.c_str(), static_cast<uid_t>(-1), group) == 0) return absl::OkStatus();
  return SystemError(errno, fmt::format("cannot give the socket to group {}", group));
}

}  // namespace

absl::StatusOr<std::unique_ptr<SocketFile>> SocketFile::Reserve(const std::string& path) {
  if (path == remote::kDefaultSocket)
    mkdir(std::filesystem::path(path).parent_path().c_str(), 0755);
  auto file = std::make_unique<SocketFile>(path);
  RETURN_IF_ERROR(file->Lock());
  RETURN_IF_ERROR(file->RemoveIfStale());
  return file;
}

SocketFile::~SocketFile() {
  if (socket_.valid()) unlink(path_.c_str());
  if (lock_.valid()) unlink(lock_path().c_str());
}

// The lock covers the time in which a daemon is starting and has no socket yet.
absl::Status SocketFile::Lock() {
  while (!lock_.valid()) {
    Descriptor lock(
        open(lock_path().c_str(), O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600));
    if (!lock.valid()) return SystemError(errno, "cannot make a socket at " + Escaped(path_));
    if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0)
      return errno == EWOULDBLOCK ? InUse(path_)
                                  : SystemError(errno, "cannot lock " + Escaped(lock_path()));
    // A daemon that was stopping may have removed the file between the two calls.
    struct stat locked{};
    if (fstat(lock.get(), &locked) != 0 || locked.st_nlink > 0) lock_ = std::move(lock);
  }
  return absl::OkStatus();
}

absl::Status SocketFile::RemoveIfStale() const {
  struct stat existing{};
  if (lstat(path_.c_str(), &existing) != 0) return absl::OkStatus();
  if (!S_ISSOCK(existing.st_mode))
    return Error(Code::kAlreadyExists, "{} exists and is not a socket", Escaped(path_));
  if (remote::ConnectTo(path_).valid()) return InUse(path_);
  if (errno == ECONNREFUSED && unlink(path_.c_str()) == 0) return absl::OkStatus();
  return SystemError(errno, "cannot replace the socket at " + Escaped(path_));
}

absl::StatusOr<int> SocketFile::Publish(mode_t mode, std::optional<gid_t> group) {
  // Through the folder's descriptor, since an address has room for 107 bytes only.
  const std::string parent = std::filesystem::path(path_).parent_path();
  const Descriptor folder(
      open(parent.empty() ? "." : parent.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  const std::string draft =
      fmt::format("{}/.madrigald.{}", remote::PathOfDescriptor(folder.get()), getpid());
  const sockaddr_un address = remote::SocketAddress(draft);
  Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  unlink(draft.c_str());
  const auto failure = [&] {
    return SystemError(errno, "cannot make a socket at " + Escaped(path_));
  };
  if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0)
    return failure();
  absl::Status status = group ? ChangeGroup(draft, *group) : absl::OkStatus();
  if (status.ok() && (chmod(draft.c_str(), mode) != 0 || listen(listener.get(), SOMAXCONN) != 0 ||
                      rename(draft.c_str(), path_.c_str()) != 0))
    status = failure();
  if (!status.ok()) {
    unlink(draft.c_str());
    return status;
  }
  socket_ = std::move(listener);
  return socket_.get();
}

absl::Status SocketFile::SetGroup(std::optional<gid_t> group) const {
  return ChangeGroup(path_, group.value_or(getegid()));
}

}  // namespace madrigal::daemon
