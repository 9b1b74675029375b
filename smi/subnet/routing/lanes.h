// Which VL a path uses on each link: the SA gives its SL, and each switch maps that to a VL.
#pragma once

#include <map>

#include "madrigal/mad/sa/sa_client.h"
#include "madrigal/smi/subnet/subnet_map.h"
#include "madrigal/smi/subnet/sweep/query_service.h"

namespace madrigal::internal {

using ServiceLevels = std::multimap<Lid, uint8_t>;  // By destination.

// Blocks, and gives the SL of each path from `source`.
absl::StatusOr<ServiceLevels> ReadServiceLevels(const SaClient& sa, Lid source);

// A switch has a map for each pair of its ports, so only those that are wanted are read.
class LaneMaps {
 public:
  explicit LaneMaps(const SubnetMap& map) : map_(map) {}

  void Want(PortRef in, PortNumber out);
  // Blocks. It fails if a switch does not give a map that is wanted.
  absl::Status Read(SmpQueryService& smp);
  uint8_t VlOf(PortRef in, PortNumber out, uint8_t sl) const { return maps_.at({in, out}).At(sl); }

 private:
  using Crossing = std::pair<PortRef, PortNumber>;

  const SubnetMap& map_;
  std::map<Crossing, SlToVlTable> maps_;
  std::vector<Crossing> unread_;
};

}  // namespace madrigal::internal
