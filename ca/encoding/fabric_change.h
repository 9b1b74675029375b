// A call of Simulation as plain data, so that it can be carried out here or by a daemon.
#pragma once

#include "madrigal/ca/simulation.h"

namespace madrigal::internal {

struct FabricChange {
  // The numbers are part of the daemon's protocol.
  enum class Kind : uint8_t {
    kFaults = 1,
    kLinkUp = 2,
    kLinkWidth = 3,
    kLinkSpeed = 4,
    kAdapterPresent = 5,
    kSilent = 6,
    kMoveManager = 7,
    kStopManager = 8,
    kAddToCounter = 9,
    kSetCounter = 10,
    kLinkLoss = 11,
    kLinkLoad = 12,
    kConnectCable = 13,
    kMoveCable = 14,
    kRemoveCable = 15,
    kLid = 16,
    kGuid = 17,
    kAttributeLoss = 18,
    kAddQuirk = 19,
    kRemoveQuirk = 20,
    kLinkStalled = 21,
  };

  Kind kind{};
  std::string node;
  PortNumber port = 0;
  // A flag, a width, a speed, an amount, a LID, a GUID, a quirk, or class << 16 | attribute.
  uint64_t value = 0;
  std::string counter;  // Its field's name.
  SimFaults faults;
  std::string other_node;
  PortNumber other_port = 0;
  double percent = 0;
  double wait_percent = 0;
};

// An embedded fabric, wherever it runs. Any thread may call these.
class SimulationTarget {
 public:
  virtual ~SimulationTarget() = default;
  virtual absl::Status Apply(const FabricChange& change) = 0;
  virtual absl::StatusOr<SimFaults> QueryFaults() = 0;
};

}  // namespace madrigal::internal
