// Finding the daemon's socket, connecting to it and reading it.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <span>
#include <string>

#include "madrigal/al/base/descriptor.h"

namespace madrigal::remote {

inline constexpr std::string_view kDefaultSocket = "/run/madrigal/madrigald.sock";
// A daemon that takes longer to accept a connection or to answer a call counts as gone.
inline constexpr int kTimeoutSeconds = 30;

// Null if the variable is not set, or is empty.
inline const char* NonEmptyVariable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : nullptr;
}

// The socket in "daemon[:SOCKET]", or nothing for any other fabric.
inline std::optional<std::string> SocketNamedBy(std::string_view fabric) {
  constexpr std::string_view kPrefix = "daemon:";
  if (fabric == "daemon" || fabric == kPrefix) return std::string(kDefaultSocket);
  if (!fabric.starts_with(kPrefix)) return std::nullopt;
  return std::string(fabric.substr(kPrefix.size()));
}

// For the libraries that stock programs load: the socket in MADRIGAL_FABRIC, or the default one.
inline std::optional<std::string> SocketOfEnvironment() {
  const char* fabric = NonEmptyVariable("MADRIGAL_FABRIC");
  return SocketNamedBy(fabric != nullptr ? fabric : "daemon");
}
inline constexpr char kNeedsDaemon[] =
    "MADRIGAL_FABRIC must be daemon[:SOCKET]; 'madrigal exec' sees to that";

// The node to attach to: `from`, or else the one that 'madrigal exec' has chosen.
inline std::string CompleteAttachmentName(std::string_view from) {
  const char* variable = std::getenv("MADRIGAL_FROM");
  return std::string(from.empty() && variable != nullptr ? variable : from);
}

inline std::string PathOfDescriptor(int descriptor) {
  return "/proc/self/fd/" + std::to_string(descriptor);
}

inline bool FitsSocketAddress(const std::string& path) {
  return path.size() < sizeof(sockaddr_un::sun_path);
}

inline sockaddr_un SocketAddress(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof(address.sun_path) - 1);
  return address;
}

inline bool HasHungUp(int socket) {
  pollfd watched{socket, POLLRDHUP, 0};
  return poll(&watched, 1, 0) > 0;
}

// As recv() without waiting. With no `file`, the kernel drops any that come along.
inline ssize_t ReceiveWithFile(int socket, std::span<uint8_t> bytes, internal::Descriptor* file) {
  if (file == nullptr) return recv(socket, bytes.data(), bytes.size(), MSG_DONTWAIT);
  iovec part{bytes.data(), bytes.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{.msg_iov = &part,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  const ssize_t count = recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (const cmsghdr* header = count > 0 ? CMSG_FIRSTHDR(&message) : nullptr) {
    int number = -1;
    std::memcpy(&number, CMSG_DATA(header), sizeof(number));
    *file = internal::Descriptor(number);
  }
  return count;
}

// A connected socket, or an invalid one with the cause in errno. The path may have any length. With
// SOCK_NONBLOCK in `flags` it does not wait for a daemon whose backlog is full.
inline internal::Descriptor ConnectTo(const std::string& path, int flags = 0) {
  const internal::Descriptor file(open(path.c_str(), O_PATH | O_CLOEXEC));
  if (!file.valid()) return {};
  const sockaddr_un address =
      SocketAddress(FitsSocketAddress(path) ? path : PathOfDescriptor(file.get()));
  internal::Descriptor connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0));
  if (!connection.valid()) return {};
  const timeval timeout{.tv_sec = kTimeoutSeconds};
  setsockopt(connection.get(), SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
  while (connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) !=
         0) {
    if (errno != EINTR) return {};
  }
  return connection;
}

}  // namespace madrigal::remote
