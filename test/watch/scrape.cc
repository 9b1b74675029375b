#include "madrigal/test/watch/scrape.h"

#include <netinet/in.h>

namespace madrigal::testing_support {

int PortAfter(const std::string& text, std::string_view before) {
  return std::stoi(text.substr(text.find(before) + before.size()));
}

int MetricsPortOf(DaemonProcess& daemon) {
  return PortAfter(daemon.process().ErrorsSoFar(), "http://127.0.0.1:");
}

internal::Descriptor SendGet(int port, const std::string& path, const std::string& headers) {
  internal::Descriptor connection(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address{AF_INET, htons(static_cast<uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
  if (connect(connection.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0)
    return {};
  // Version 1.0 has no chunks to take apart.
  const std::string request = "GET " + path + " HTTP/1.0\r\n" + headers + "\r\n";
  send(connection.get(), request.data(), request.size(), MSG_NOSIGNAL);
  return connection;
}

void ReadResponse(const internal::Descriptor& connection,
                  const std::function<void(std::string_view piece)>& take) {
  std::string room(size_t{256} << 10, '\0');
  for (ssize_t count = 0; (count = read(connection.get(), room.data(), room.size())) > 0;)
    take({room.data(), static_cast<size_t>(count)});
}

std::string Fetch(int port, const std::string& path) {
  std::string response;
  ReadResponse(SendGet(port, path), [&](std::string_view piece) { response += piece; });
  const size_t end = response.find("\r\n\r\n");
  return end != std::string::npos ? response.substr(end + 4) : "";
}

}  // namespace madrigal::testing_support
