// Which LIDs belong to which port. A port keeps its LIDs for good, so it has them again after a
// flap.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "madrigal/ca/sim/model/sim_subnet.h"

namespace madrigal::internal {

class LidPlan {
 public:
  // Reserves the topology's LIDs that are unicast, aligned to their LMC and not taken by an earlier
  // port.
  explicit LidPlan(const SubnetMapBuilder& topology);

  // The port's base LID, chosen now if it has none. Empty if the subnet has run out.
  std::optional<Lid> Assign(PortRef port, uint8_t lmc);
  PortRef OwnerOf(Lid lid) const { return IsUnicast(lid) ? owners_[Raw(lid)] : PortRef(); }

  // The ports whose LIDs in the topology could not be kept.
  const std::vector<PortRef>& refused() const { return refused_; }

 private:
  bool Reserve(PortRef port, size_t first, uint8_t lmc);

  std::vector<PortRef> owners_;  // By LID.
  absl::flat_hash_map<PortRef, Lid> assigned_;
  std::array<size_t, 8> next_candidate_;  // By LMC. LIDs are never freed, so these only grow.
  std::vector<PortRef> refused_;
};

}  // namespace madrigal::internal
