// Opens a fabric by name. Most programs start here:
//
//   auto port = Fabric::Open("demo")->OpenPort();
//   auto info = port->OpenSmpClient()->Get<NodeInfo>(Lid{2});
#pragma once

#include <memory>
#include <string_view>

#include "madrigal/ca/port.h"
#include "madrigal/ca/simulation.h"

namespace madrigal {

struct FabricOptions {
  // As in LoopOptions.
  bool own_thread = false;

  // The rest is for embedded fabrics. They run in virtual time unless told otherwise, and there the
  // seed fixes the whole run of a program with one thread.
  bool real_time = false;
  SimFaults faults;
  uint64_t seed = 1;
  // Without its manager an embedded fabric starts cold, with no LID or route, for another to bring
  // up.
  bool start_manager = true;
};

// Copies share one fabric and one loop. What is opened from it keeps it going. Any thread may call
// any method.
class Fabric {
 public:
  //   rdma                        the machine's adapters
  //   demo                        a small embedded fabric
  //   sim:FILE                    an embedded fabric from a saved topology
  //   sim:fat-tree:RADIX:LEVELS   an embedded fat tree
  //   daemon[:SOCKET]             whatever a running madrigald serves
  //   replay:FILE                 the answers in a recording, in virtual time
  //
  // An empty name stands for the environment variable MADRIGAL_FABRIC, and without that for "rdma".
  static absl::StatusOr<Fabric> Open(std::string_view name = {}, const FabricOptions& options = {});

  const Loop& loop() const;
  // What was wrong with the topology but did not stop it from loading.
  const std::vector<std::string>& warnings() const;

  // An error unless the fabric, or the daemon's, is an embedded one.
  absl::StatusOr<Simulation> simulation() const;

  // A new AL. On an embedded fabric it sits on the node that `from` names by GUID or description:
  // by default the one that the topology was discovered from, or else its first host. With a daemon
  // the default is the environment variable MADRIGAL_FROM, or else the daemon's own node.
  absl::StatusOr<Al> OpenAl(std::string_view from = {}) const;
  // A new AL and one of its ports.
  absl::StatusOr<Port> OpenPort(const PortChoice& choice = {}, std::string_view from = {}) const;

 private:
  friend struct internal::FabricAccess;
  struct State;

  explicit Fabric(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace madrigal
