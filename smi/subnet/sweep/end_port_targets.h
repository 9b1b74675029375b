#pragma once

#include <map>

#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/smi/subnet/sweep/query_batch.h"

namespace madrigal::internal {

// Gives all the ports of a switch one target, so that the batch's limit for a target protects the
// switch's SMA.
class EndPortTargets {
 public:
  EndPortTargets(SmpBatch& batch, const SubnetMap& map) : batch_(batch), map_(map) {}

  QueryBatch::Target For(PortRef ref) {
    if (map_.nodes[ref.node].is_switch()) ref.port = 0;
    const auto [entry, is_new] = targets_.try_emplace(ref);
    if (is_new) entry->second = batch_.AddTarget(RouteTo(map_, ref));
    return entry->second;
  }

 private:
  SmpBatch& batch_;
  const SubnetMap& map_;
  std::map<PortRef, QueryBatch::Target> targets_;
};

}  // namespace madrigal::internal
