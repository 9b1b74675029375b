// The switches' multicast forwarding tables, as they were read.
#pragma once

#include <map>
#include <set>

#include "madrigal/smi/subnet/subnet_map.h"
#include "madrigal/smi/subnet/sweep/query_service.h"

namespace madrigal::internal {

class MulticastTables {
 public:
  // Blocks. It fails if a switch is silent. `map` must come from Discover().
  static absl::StatusOr<MulticastTables> Read(SmpQueryService& smp, const SubnetMap& map,
                                              std::span<const Lid> mlids);

  // For one of the MLIDs that were read.
  const std::set<PortRef>& OutputsFor(Lid mlid) const { return outputs_.at(mlid); }
  bool Sends(PortRef out, Lid mlid) const { return OutputsFor(mlid).contains(out); }

 private:
  void AddBlock(const SubnetMap& map, NodeIndex index, uint32_t modifier,
                const MulticastForwardingTable& table);

  std::map<Lid, std::set<PortRef>> outputs_;
};

}  // namespace madrigal::internal
