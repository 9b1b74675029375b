#include "madrigal/ca/server/policy.h"

#include <sys/socket.h>
#include <unistd.h>

#include <fstream>

#include "madrigal/al/base/status.h"

namespace madrigal::daemon {
namespace {

// None if the kernel cannot tell, which only ever takes access away.
std::vector<gid_t> SupplementaryGroups(int socket) {
  socklen_t size = 0;
  getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, nullptr, &size);
  std::vector<gid_t> groups(size / sizeof(gid_t));
  if (getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, groups.data(), &size) != 0) groups.clear();
  return groups;
}

}  // namespace

absl::StatusOr<Credentials> Credentials::Of(int socket) {
  ucred peer{};
  socklen_t size = sizeof(peer);
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
    return internal::SystemError(errno, "cannot tell who the client is");
  Credentials credentials{peer.pid, peer.uid, SupplementaryGroups(socket)};
  credentials.groups.push_back(peer.gid);
  std::getline(std::ifstream(fmt::format("/proc/{}/comm", peer.pid)), credentials.program);
  return credentials;
}

Limits Limits::ForReader() const {
  const auto part = [](size_t whole, size_t floor) { return std::clamp(floor, whole / 16, whole); };
  Limits limits = *this;
  limits.objects = part(objects, 64);
  limits.queued_bytes = part(queued_bytes, size_t{1} << 20);
  return limits;
}

bool Policy::GivesFullAccess(const Credentials& client) const {
  return client.uid == 0 || client.uid == geteuid() ||
         (group && std::ranges::find(client.groups, *group) != client.groups.end());
}

}  // namespace madrigal::daemon
