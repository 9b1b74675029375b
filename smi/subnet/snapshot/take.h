// Reads a subnet's whole state. It changes nothing there, and keeps no key.
#pragma once

#include "madrigal/mad/sa/sa_client.h"
#include "madrigal/smi/subnet/map/snapshot.h"
#include "madrigal/smi/subnet/sweep/query_service.h"

namespace madrigal::internal {

struct SnapshotSources {
  SmpQueryService& smp;
  PerfQueryService& perf;
  PerfQueryService& vendor;  // For kMellanoxClass.
  const SaClient& sa;
  const SaClient* trusted_sa;       // With the SM_Key, if that is known.
  std::optional<uint16_t> p_key{};  // For the two classes on QP1.
};

// Blocks. `map` must come from Discover(). It fails only if SMPs cannot be sent: whatever else
// cannot be read is named in the result.
absl::StatusOr<Snapshot> ReadState(const SnapshotSources& sources, SubnetMap map);

}  // namespace madrigal::internal
