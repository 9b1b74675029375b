// The daemon's server inside the test, on a thread of its own.
#pragma once

#include <atomic>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/remote/daemon_control.h"
#include "madrigal/ca/server/server.h"
#include "madrigal/ca/server/socket_file.h"
#include "madrigal/test/support/process.h"

namespace madrigal::testing_support {

class ServedFabric {
 public:
  static constexpr uid_t kStranger = 54321;

  explicit ServedFabric(const std::string& name = "demo", const daemon::Policy& policy = {},
                        const FabricOptions& options = {})
      : fabric_(Must(Fabric::Open(name, WithOwnThread(options)))), policy_(policy) {
    Start();
  }

  const Fabric& fabric() const { return fabric_; }
  daemon::Server& server() const { return *server_; }
  const std::string& socket() const { return path_; }
  std::string name() const { return "daemon:" + path_; }

  Fabric Connect(const FabricOptions& options = {}) const {
    return Must(Fabric::Open(name(), options));
  }
  template <typename Request>
  typename Request::Answer Ask(const Request& request) const {
    return Must(Must(remote::DaemonControl::Connect(Must(internal::LoopAccess::Create()), path_))
                    ->Call(request));
  }
  // Those who connect from now on are taken for a user with no rights.
  void MeetStrangers(bool strangers) { strangers_ = strangers; }

  // The fabric goes on while the server is away, as a real one would.
  void Stop() {
    server_.reset();
    socket_.reset();
  }
  void Start() {
    socket_ = Must(daemon::SocketFile::Reserve(path_));
    const auto identify = [this](int socket) {
      return strangers_ ? daemon::Credentials{.uid = kStranger, .groups = {kStranger}}
                        : daemon::Credentials::Of(socket);
    };
    server_ = Must(daemon::Server::Create(fabric_, {.policy = policy_, .identify = identify}));
    EXPECT_OK(server_->Listen(Must(socket_->Publish(0600, std::nullopt))));
  }

 private:
  static FabricOptions WithOwnThread(FabricOptions options) {
    options.own_thread = options.real_time = true;
    return options;
  }
  static std::string NewPath() {
    static int count = 0;
    return TestFolder() + "/served." + std::to_string(++count);
  }

  const Fabric fabric_;
  const daemon::Policy policy_;
  const std::string path_ = NewPath();
  std::atomic<bool> strangers_ = false;
  std::unique_ptr<daemon::SocketFile> socket_;
  std::unique_ptr<daemon::Server> server_;
};

}  // namespace madrigal::testing_support
