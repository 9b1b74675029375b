// The SA's multicast groups, and the trees that carry them.
#pragma once

#include <functional>

#include "madrigal/ca/sim/manager/sa/directory.h"

namespace madrigal::internal {

class Groups {
 public:
  using Announce = std::function<void(Trap trap, const Gid& mgid)>;

  // Starts with IPoIB's broadcast group, as OpenSM does.
  Groups(const Directory& directory, Announce announce);

  // On success each leaves the record to answer with in `query`.
  MadStatus Join(PortRef requester, SaQuery<McMemberRecord>& query);
  MadStatus Leave(PortRef requester, SaQuery<McMemberRecord>& query);
  // Without trust there is one record for each group, and its members stay hidden.
  void List(const SaQuery<McMemberRecord>& query, bool trusted, Matches& matches) const;

  // After a sweep: drops the members that have gone, and routes every group again.
  void Refresh();

 private:
  struct Group {
    McMemberRecord record;
    std::map<PortRef, uint8_t /*join state*/> members;
    bool permanent = false;
  };

  MadStatus CheckMember(PortRef requester, const SaQuery<McMemberRecord>& query) const;
  MadStatus Create(SaQuery<McMemberRecord> query);
  McMemberRecord RecordOf(const Group& group, PortRef member, uint8_t join_state) const;
  void RouteOrDelete(const Gid& mgid);

  const Directory& directory_;
  const Announce announce_;
  std::map<Gid, Group> groups_;
};

}  // namespace madrigal::internal
