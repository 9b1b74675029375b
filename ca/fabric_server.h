// Gives a fabric to other programs, such as a test's child processes, as 'madrigal exec' does.
//
//   const Fabric fabric = Fabric::Open("demo", {.own_thread = true, .real_time = true}).value();
//   const FabricServer server = FabricServer::Start(fabric).value();
//   const auto variables = server.EnvironmentFor({.from = "node00003"}).value();
//   for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
//   system("ibstat");
#pragma once

#include <map>
#include <memory>

#include "madrigal/ca/fabric.h"

namespace madrigal {

struct ProgramOptions {
  std::string from{};  // The node to sit on, if it is not the server's.
  PortChoice port{};   // The default of a program that names none.
  // On an embedded fabric, the program gets a software adapter in place of the machine's verbs
  // devices. Otherwise only libibumad is replaced.
  bool replaces_verbs = true;
  // The folder of the madrigal command, by which the replacement libraries are found. By default
  // they are looked for by this program's own folder, and then by each folder of PATH.
  std::string command_folder{};
};

// Serves on a socket that only this user can reach, while the fabric's loop runs and until the last
// copy has gone. Any thread may call any method, and none blocks.
class FabricServer {
 public:
  // An embedded fabric must run in real time. A daemon's fabric is served by that daemon. Programs
  // that name no node sit on `from`, which is as for Fabric::OpenAl().
  static absl::StatusOr<FabricServer> Start(const Fabric& fabric, std::string_view from = {});

  // Moving copies, so that none is ever empty.
  FabricServer(const FabricServer&) = default;
  FabricServer& operator=(const FabricServer&) = default;

  // "daemon:SOCKET", for Fabric::Open() and --fabric.
  const std::string& fabric_name() const;

  // The variables to set, over this process's own, for a program that uses this library or those of
  // rdma-core. An empty value means the same as none.
  absl::StatusOr<std::map<std::string, std::string>> EnvironmentFor(
      const ProgramOptions& program = {}) const;

 private:
  class State;

  explicit FabricServer(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

}  // namespace madrigal
