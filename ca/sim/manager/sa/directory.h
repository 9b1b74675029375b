// The ports that the manager knows after a sweep, and the SA records that describe them.
#pragma once

#include "madrigal/al/base/steps.h"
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

  // The key with which `from` can talk to `to`, in that partition if one is given.
  std::optional<uint16_t> SharedPKey(PortRef from, PortRef to,
                                     std::optional<uint16_t> partition = {}) const;
  bool IsInPartition(PortRef port, uint16_t p_key) const;
  // IBA 15.4.1. A port is told only of those that it could talk to.
  bool MaySee(PortRef requester, PortRef port) const {
    return requester == port || SharedPKey(requester, port);
  }

  SimSubnet& subnet;
  const LidPlan& lids;
  std::vector<PortRef> ports;  // By LID.
  absl::flat_hash_map<Guid, PortRef> by_guid;
};

// A query that is being answered. The directory may change between its steps.
struct Listing {
  const Directory& directory;
  PortRef requester;
  ByteView request;  // At least a whole packet.
  Matches& matches;
};

// Empty if the attribute is not one that describes nodes and links.
std::optional<Steps> ListSubnetRecords(const Listing& listing);

Steps ListPaths(Listing listing);

inline constexpr AttributeId kMultiPathRecordId{0x003A};
// Whether a GetMulti is sound. ListMultiPaths() needs one that is.
MadStatus CheckMultiPathQuery(const Listing& listing, size_t request_size);
Steps ListMultiPaths(Listing listing);

}  // namespace madrigal::internal
