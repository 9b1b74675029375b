// The SA's multicast groups, and the trees that carry them.
#pragma once

#include <functional>

#include "madrigal/ca/sim/manager/sa/directory.h"
#include "madrigal/ca/sim/manager/sm/multicast_routing.h"

namespace madrigal::internal {

class Groups {
 public:
  using Announce = std::function<void(Trap trap, const Gid& mgid)>;

  Groups(const Directory& directory, Announce announce)
      : directory_(directory), announce_(std::move(announce)) {}

  // A group that exists with no member. Nothing happens if it exists already.
  void AddPermanent(const McMemberRecord& record);
  // From a snapshot, with the trees that its switches hold. Where the records name no members, the
  // ports that a group's tree leads to are taken for its full members.
  void Restore(std::span<const McMemberRecord> records);

  // On success each leaves the record to answer with in `query`.
  MadStatus Join(PortRef requester, SaQuery<McMemberRecord>& query);
  MadStatus Leave(PortRef requester, SaQuery<McMemberRecord>& query);
  // Without trust there is one record for each group, and its members stay hidden.
  Steps List(Listing listing, bool trusted) const;

  // After a sweep: drops the members that have gone, and mends each tree that no longer fits.
  Steps Refresh();

 private:
  struct Member {
    uint8_t join_state = 0;
    bool by_proxy = false;
    // No program runs on a twin's host to join again, so the member is kept while it is away.
    bool is_saved = false;
  };

  struct Group {
    McMemberRecord record;
    std::map<PortRef, Member> members;
    bool permanent = false;
  };

  // The port that the query is about, if the requester may speak for that port.
  PortRef MemberIn(PortRef requester, const SaQuery<McMemberRecord>& query) const;
  MadStatus CheckMember(PortRef requester, const SaQuery<McMemberRecord>& query) const;
  MadStatus Create(SaQuery<McMemberRecord>& query, PortRef member);
  std::optional<Lid> FreeMlid() const;
  bool Admits(const Group& group, PortRef member, const SaQuery<McMemberRecord>& query) const;
  McMemberRecord RecordOf(const Group& group, PortRef port, Member member) const;
  // Returns the cost, for Steps.
  size_t RefreshGroup(const Gid& mgid);
  bool IsPresent(PortRef port) const;
  void AddPresentMembers(const Group& group, std::vector<PortRef>& members) const;
  void RouteOrDelete(const Gid& mgid);

  const Directory& directory_;
  const Announce announce_;
  std::map<Gid, Group> groups_;
  std::map<Lid, MulticastTree> trees_;  // Also for each MLID in use that has no tree.
};

}  // namespace madrigal::internal
