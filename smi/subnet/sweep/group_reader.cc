#include "madrigal/smi/subnet/sweep/group_reader.h"

#include <set>

#include "madrigal/al/base/status.h"

namespace madrigal::internal {

// A trusted query gives a record for each member, and so none for a group that has no member.
absl::StatusOr<std::vector<McMemberRecord>> ReadGroups(const SaClient& sa,
                                                       const SaClient* trusted_sa) {
  ASSIGN_OR_RETURN(std::vector<McMemberRecord> groups, sa.GetTable<McMemberRecord>());
  if (trusted_sa == nullptr) return groups;
  ASSIGN_OR_RETURN(std::vector<McMemberRecord> members, trusted_sa->GetTable<McMemberRecord>());
  std::set<Gid> with_members;
  for (const McMemberRecord& member : members)
    with_members.insert(member.Get(McMemberRecord::kMgid));
  std::ranges::copy_if(groups, std::back_inserter(members), [&](const McMemberRecord& group) {
    return !with_members.contains(group.Get(McMemberRecord::kMgid));
  });
  return members;
}

}  // namespace madrigal::internal
