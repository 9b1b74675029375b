// What can be arranged on an embedded fabric.
#pragma once

#include <memory>
#include <string_view>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "madrigal/mad/wire/link.h"
#include "madrigal/mad/wire/perf.h"

namespace madrigal {

namespace internal {
class SimulationTarget;
struct FabricAccess;
}  // namespace internal

// Applied to each packet, in each direction, except the SMPs that a port sends to itself. Chances
// run from 0 to 100.
struct SimFaults {
  double loss_percent = 0;
  double duplicate_percent = 0;
  // A packet that is picked is held back for a random time up to `reorder_delay_max`.
  double reorder_percent = 0;
  Duration reorder_delay_max = std::chrono::milliseconds(1);
  Duration delay_per_hop{};
  // How long a node's subnet management or performance agent takes over a request. It holds at most
  // `agent_queue_max`, counting that one, and drops any more; 0 is no limit.
  Duration agent_delay{};
  uint32_t agent_queue_max = 0;

  bool operator==(const SimFaults&) const = default;
};

// Traffic that one port sends all the time. It moves the counters, and takes no room from MADs.
struct LinkLoad {
  double percent = 0;  // Of the link's data rate.
  // The share of the time that the port waits to send. A tick of PortXmitWait is the time of 4
  // bytes.
  double wait_percent = 0;
};

// Ways in which real performance agents differ. Later releases may add values.
enum class AgentQuirk : uint8_t {
  kRedirects = 0,  // To another QP on the same port.
  kLacksAllPortSelect = 1,
  kLacksExtendedCounters = 2,
  kCountsLikeConnectX7 = 3,  // Symbol errors count only in 16 bits, and the 64-bit counter reads 0.
};

// Changes an embedded fabric while it runs, in this process or in a daemon. Nodes are named as for
// SubnetNames::FindNode(). Any thread may call any method, and none waits for the fabric: traps,
// sweeps and events follow as the loop runs. kNotFound is for a node that is not there, and a
// daemon gives kPermissionDenied to a client that may only read.
class Simulation {
 public:
  // Moving copies, so that none is ever empty.
  Simulation(const Simulation&) = default;
  Simulation& operator=(const Simulation&) = default;

  absl::Status SetFaults(const SimFaults& faults) const;
  absl::StatusOr<SimFaults> QueryFaults() const;

  // Pulls a cable out or puts it back.
  absl::Status SetLinkUp(std::string_view node, PortNumber port, bool up) const;
  // Makes a cable one that carries no more than this, as a damaged or cheaper one does, and trains
  // its link again. Both ends must support the value, and go on saying that they support more.
  absl::Status SetLinkWidth(std::string_view node, PortNumber port, LinkWidth width) const;
  absl::Status SetLinkSpeed(std::string_view node, PortNumber port, LinkSpeed speed) const;
  // A flaky cable loses this share of the packets in each direction. Both its ends count symbol
  // errors, also while it is idle. Lost packets raise traps 129 and 130.
  absl::Status SetLinkLoss(std::string_view node, PortNumber port, double percent) const;
  absl::Status SetLinkLoad(std::string_view node, PortNumber port, const LinkLoad& load) const;
  // A stalled link stays Active, but only SMPs cross it, as when its ends give no credits. Reliable
  // connections wait, with no error, and other packets are discarded.
  absl::Status SetLinkStalled(std::string_view node, PortNumber port, bool stalled) const;

  // kFailedPrecondition if a port that is to take a cable has one. A new cable carries all that its
  // ends support. MoveCable() takes the end in the first port to the second.
  absl::Status ConnectCable(std::string_view node, PortNumber port, std::string_view other_node,
                            PortNumber other_port) const;
  absl::Status MoveCable(std::string_view node, PortNumber port, std::string_view to_node,
                         PortNumber to_port) const;
  absl::Status RemoveCable(std::string_view node, PortNumber port) const;

  // Any value may be another node's too. The built-in manager gives the port its own LID again at
  // its next sweep. The node's port GUIDs move with its GUID, and it keeps its old one as a name.
  absl::Status SetLid(std::string_view node, Lid lid) const;
  absl::Status SetGuid(std::string_view node, Guid guid) const;

  // The node drops this share of the requests for one attribute. Either SMP class stands for both.
  absl::Status SetAttributeLoss(std::string_view node, ManagementClass management_class,
                                AttributeId attribute, double percent) const;
  absl::Status SetAgentQuirk(std::string_view node, AgentQuirk quirk, bool on) const;
  // A silent node drops all that is addressed to it. Its links stay up, and a switch still
  // forwards.
  absl::Status SetSilent(std::string_view node, bool silent) const;
  // Takes a host's adapter away, with everything that is open on it, or brings it back. A switch
  // goes likewise, as when it loses power, but comes back with its tables.
  absl::Status SetAdapterPresent(std::string_view node, bool present) const;

  // A new manager takes over there. It keeps the LIDs, knows no registration, and asks every port
  // to reregister.
  absl::Status MoveManager(std::string_view node) const;
  // Leaves the fabric without one until the next MoveManager().
  absl::Status StopManager() const;

  // Counters are named by their 64-bit fields, and the 32-bit ones follow. Link integrity errors
  // and buffer overruns raise traps 129 and 130.
  absl::Status AddToCounter(std::string_view node, PortNumber port,
                            const Field<PortCountersExtended, uint64_t>& counter,
                            uint64_t amount) const;
  // `counter` is such a field, or one of PortRcvErrorDetails or PortXmitDiscardDetails.
  absl::Status SetCounter(std::string_view node, PortNumber port, const FieldInfo& counter,
                          uint64_t value) const;

 private:
  friend class Fabric;
  friend struct internal::FabricAccess;

  explicit Simulation(std::shared_ptr<internal::SimulationTarget> target)
      : target_(std::move(target)) {}

  std::shared_ptr<internal::SimulationTarget> target_;
};

}  // namespace madrigal
