// What the daemon and the commands need of a Fabric beyond its public calls.
#pragma once

#include <absl/functional/function_ref.h>

#include "madrigal/ca/encoding/fabric_change.h"
#include "madrigal/ca/fabric.h"
#include "madrigal/smi/subnet/map/snapshot.h"

namespace madrigal::internal {

class EmbeddedFabric;

// Where on a fabric a caller sits.
struct Attachment {
  Guid node{};                     // 0 where there is only this machine.
  std::optional<PortNumber> port;  // If the attachment's name tells.
};

struct FabricAccess {
  // Fabric::Open(), with a way to get at the file of sim:FILE.
  using Load = absl::FunctionRef<absl::StatusOr<Snapshot>(const std::string& path)>;
  static absl::StatusOr<Fabric> Open(std::string_view name, const FabricOptions& options,
                                     Load load);
  // What an embedded fabric, also a daemon's, shows although its file does not hold it.
  static PartSet MadeUpIn(const Fabric& fabric);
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
