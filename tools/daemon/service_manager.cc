#include "madrigal/tools/daemon/service_manager.h"

#include <chrono>

#include "madrigal/ca/protocol/socket_path.h"

namespace madrigal::daemon {
namespace {

void Notify(const std::string& state) {
  const char* variable = std::getenv("NOTIFY_SOCKET");
  std::string path = variable != nullptr ? variable : "";
  if (path.empty() || !remote::FitsSocketAddress(path)) return;
  if (path[0] == '@') path[0] = '\0';  // An abstract name.
  const sockaddr_un address = remote::SocketAddress(path);
  const internal::Descriptor sender(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sendto(sender.get(), state.data(), state.size(), MSG_DONTWAIT | MSG_NOSIGNAL,
         reinterpret_cast<const sockaddr*>(&address),
         static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + path.size()));
}

}  // namespace

void NotifyReady() { Notify("READY=1\n"); }

void NotifyReloading() {
  const auto now =
      std::chrono::steady_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  Notify("RELOADING=1\nMONOTONIC_USEC=" + std::to_string(now) + "\n");
}

void NotifyStopping() { Notify("STOPPING=1\n"); }

}  // namespace madrigal::daemon
