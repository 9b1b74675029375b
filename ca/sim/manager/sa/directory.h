// The ports that the manager knows after a sweep, and the SA records that describe them.
#pragma once

#include <map>

#include "madrigal/ca/sim/manager/sa/matches.h"
#include "madrigal/ca/sim/manager/sm/lid_plan.h"

namespace madrigal::internal {

struct Directory {
  // Empty unless the port was reached by the last sweep.
  PortRef Find(Lid lid) const {
    const PortRef owner = lids.OwnerOf(lid);
    return owner && Find(subnet.port(owner).gid()) ? owner : PortRef();
  }
  PortRef Find(const Gid& gid) const {
    const auto entry = by_guid.find(gid.guid);
    const bool local = gid.prefix == kDefaultSubnetPrefix;
    return entry != by_guid.end() && (local || subnet.port(entry->second).gid() == gid)
               ? entry->second
               : PortRef();
  }

  SimSubnet& subnet;
  const LidPlan& lids;
  std::vector<PortRef> ports;  // By LID.
  std::map<Guid, PortRef> by_guid;
};

// Returns false if the attribute is not one that describes nodes and links.
bool ListSubnetRecords(const Directory& directory, ByteView request, Matches& matches);

void ListPaths(const Directory& directory, const SaQuery<PathRecord>& query, Matches& matches);

}  // namespace madrigal::internal
