// Sits between clients and a daemon, where a test can change, hold back or reorder their frames.
#pragma once

#include <functional>
#include <list>
#include <thread>

#include "madrigal/ca/protocol/protocol.h"
#include "madrigal/ca/server/socket_file.h"

namespace madrigal::testing_support {

struct RelayedFrame {
  remote::Type type;
  uint32_t call;
  std::vector<uint8_t> message;
};

// Frames in the rings would pass it by, so it hides the request for them from the daemon.
class Relay {
 public:
  // Returns the frames to pass on in this one's place. It runs on the relay's threads.
  using Filter = std::function<std::vector<RelayedFrame>(RelayedFrame frame)>;

  // A null filter passes every frame on.
  Relay(std::string daemon_socket, Filter to_daemon, Filter to_client);
  // Every client must have gone.
  ~Relay();

  std::string fabric() const { return "daemon:" + path_; }

 private:
  void Accept();

  const std::string daemon_socket_;
  const std::string path_ = daemon_socket_ + ".relay";
  const Filter to_daemon_;
  const Filter to_client_;
  const std::unique_ptr<daemon::SocketFile> file_;
  const int listener_;
  std::list<internal::Descriptor> sockets_;
  std::list<std::jthread> carriers_;
  std::jthread acceptor_{[this] { Accept(); }};
};

}  // namespace madrigal::testing_support
