// What can be arranged on an embedded fabric.
#pragma once

#include <memory>
#include <string_view>

#include <absl/status/status.h>

#include "madrigal/mad/wire/perf.h"

namespace madrigal {

namespace internal {
class EmbeddedFabric;
}  // namespace internal

// Applied to each packet that crosses a link, in each direction. Chances run from 0 to 100.
struct SimFaults {
  double loss_percent = 0;
  double duplicate_percent = 0;
  // A packet that is picked is held back for a random time up to `reorder_delay_max`.
  double reorder_percent = 0;
  Duration reorder_delay_max = std::chrono::milliseconds(1);
  Duration delay_per_hop{};
};

// Changes an embedded fabric while it runs. Nodes are named by GUID or description. Any thread may
// call any method, and none blocks: traps, sweeps and events follow as the loop runs.
class Simulation {
 public:
  absl::Status SetFaults(const SimFaults& faults) const;

  // Pulls a cable out or puts it back.
  absl::Status SetLinkUp(std::string_view node, PortNumber port, bool up) const;
  // Takes a host's adapter away, with everything that is open on it, or brings it back.
  absl::Status SetAdapterPresent(std::string_view node, bool present) const;

  // A new manager takes over there. It keeps the LIDs, knows no registration, and asks every port
  // to reregister.
  absl::Status MoveManager(std::string_view node) const;
  // Leaves the fabric without one until the next MoveManager().
  absl::Status StopManager() const;

  // Counters are named by their 64-bit fields, and the 32-bit ones follow.
  absl::Status AddToCounter(std::string_view node, PortNumber port,
                            const Field<PortCountersExtended, uint64_t>& counter,
                            uint64_t amount) const;

 private:
  friend class Fabric;

  explicit Simulation(std::shared_ptr<internal::EmbeddedFabric> fabric)
      : fabric_(std::move(fabric)) {}

  std::shared_ptr<internal::EmbeddedFabric> fabric_;
};

}  // namespace madrigal
