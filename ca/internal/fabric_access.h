// What the daemon and the commands need of a Fabric beyond its public calls.
#pragma once

#include "madrigal/ca/encoding/fabric_change.h"
#include "madrigal/ca/fabric.h"

namespace madrigal::internal {

class EmbeddedFabric;

// Where on a fabric a caller sits.
struct Attachment {
  Guid node{};                     // 0 where there is only this machine.
  std::optional<PortNumber> port;  // If the attachment's name tells.
};

struct FabricAccess {
  // For any fabric but a daemon's.
  static absl::StatusOr<Attachment> FindAttachment(const Fabric& fabric, std::string_view from);
  // Nothing unless the fabric has software adapters. Empty for a node that has no address.
  static std::optional<std::string> FindHostAddress(const Fabric& fabric, std::string_view from,
                                                    PortNumber number);
  // Null unless the fabric is an embedded one.
  static EmbeddedFabric* EmbeddedOf(const Fabric& fabric);
  static SimulationTarget& TargetOf(const Simulation& simulation) { return *simulation.target_; }
};

// `name` with the defaults of Fabric::Open() applied.
std::string CompleteFabricName(std::string_view name);

}  // namespace madrigal::internal
