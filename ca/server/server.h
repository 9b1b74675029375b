// Shares a fabric's ports among the processes that connect to it.
#pragma once

#include "madrigal/ca/internal/fabric_access.h"
#include "madrigal/ca/server/connection.h"

namespace madrigal::daemon {

// The clients on one node share its AL, and so its registrations at the SA.
struct NodeContext {
  Al al;
  internal::Attachment attachment;
};

class Server {
 public:
  struct Options {
    std::string from;  // The daemon's own node.
    Policy policy;
    // These run on the loop and must not wait for it. Any may be left out.
    std::function<void(const std::string& line)> log;
    std::function<std::vector<remote::QueryStatus::Registration>()> list_registrations;
    std::function<uint64_t()> count_dropped_lines;  // Of the log.
    std::function<absl::StatusOr<Credentials>(int socket)> identify = Credentials::Of;
  };

  struct Load {
    uint32_t clients = 0;
    remote::Traffic traffic;  // Of all clients, past and present.
  };

  // A port of an embedded fabric.
  struct Host {
    internal::Nodes* nodes;
    PortRef port;
  };

  // Any thread may call these six, and destroy the server.
  static absl::StatusOr<std::unique_ptr<Server>> Create(const Fabric& fabric, Options options);
  const Al& home() const { return home_.al; }
  // Accepts clients from a socket that outlasts the server.
  absl::Status Listen(int socket);

  // A client whose access changes is cut off, and has its new access when it connects again.
  void SetPolicy(const Policy& policy);
  // Null for none. It is asked on the loop, and must last until it is replaced.
  void SetMonitor(remote::MonitorSource* monitor);
  Load QueryLoad() const;

  Server(const Fabric& fabric, Options options, NodeContext home);
  ~Server();

  // The rest is for its connections.
  internal::EventLoop& loop() const { return internal::HandleAccess::LoopOf(fabric_.loop()); }
  const Policy& policy() const { return options_.policy; }
  // The reference follows later changes of policy.
  const Limits& LimitsOf(const Credentials& client) const {
    return policy().GivesFullAccess(client) ? policy().limits : reader_limits_;
  }
  remote::MonitorSource* monitor() const { return monitor_; }
  size_t& busy_clients() { return busy_clients_; }
  const absl::StatusOr<Simulation>& simulation() const { return simulation_; }
  uint32_t made_up() const { return fabric_.made_up(); }
  absl::StatusOr<NodeContext> AttachTo(const std::string& from);
  absl::StatusOr<Host> FindHost(const std::string& from) const;
  Relay& relay() { return relay_; }
  absl::StatusOr<Ca> OpenCa(const Al& al, const std::string& name) const;
  void Forget(uint64_t connection);
  void Log(const std::string& line);
  remote::QueryStatus::Answer Status() const;
  remote::ListClients::Answer ListClients() const;
  std::string DumpTree() const;

 private:
  void Accept();
  void Adopt(internal::Descriptor socket, Credentials client);
  void ForgetAbandoned();
  absl::Status CheckRoomFor(const Credentials& client) const;

  const Fabric fabric_;
  Options options_;
  Limits reader_limits_ = options_.policy.limits.ForReader();
  const absl::StatusOr<Simulation> simulation_;
  const NodeContext home_;
  const Instant started_;
  // The other nodes that have clients. Each AL goes with the last of them.
  std::map<Guid, internal::Ref<internal::Object>> guests_;
  remote::MonitorSource* monitor_ = nullptr;
  size_t busy_clients_ = 0;
  Relay relay_{loop()};
  uint64_t last_connection_ = 0;
  std::map<uint64_t, std::unique_ptr<Connection>> connections_;
  remote::Traffic past_traffic_;
  Instant log_window_end_;
  int lines_in_log_window_ = 0;
  int listener_ = -1;
  internal::Task accept_{[this] { Accept(); }};
  internal::Task resume_{[this] { loop().Watch(listener_, accept_).IgnoreError(); }};
};

}  // namespace madrigal::daemon
