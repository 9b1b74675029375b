#include "madrigal/ca/sim/manager/sa/groups.h"

#include <set>

#include "madrigal/ca/sim/manager/sm/multicast_routing.h"
#include "madrigal/mad/wire/internal/p_keys.h"

namespace madrigal::internal {
namespace {

using Record = McMemberRecord;

constexpr uint8_t kKeepsGroupAlive = Record::kFullMember | Record::kSendOnlyFullMember;
constexpr size_t kGroupsMax = 4096;  // What the switches' tables hold.
constexpr LinkLimits kDefaultLimits{
    .mtu = Mtu::k2048, .rate = 3, .packet_lifetime = 18};  // 10 Gb/s.
constexpr LinkLimits kBestLimits{.mtu = Mtu::k4096, .rate = 16, .packet_lifetime = 18};

template <typename... Fields>
constexpr uint64_t MaskOf(const Fields&... fields) {
  return (ComponentMaskOf<Record>(fields) | ...);
}

constexpr uint64_t kNeededToJoin = MaskOf(Record::kMgid, Record::kPortGid, Record::kJoinState);
constexpr uint64_t kNeededToCreate =
    MaskOf(Record::kQKey, Record::kPKey, Record::kSl, Record::kFlowLabel, Record::kTrafficClass);

// Whether the group has the values that the query names, among those in `compared`.
bool Fits(const Record& group, SaQuery<Record> query, uint64_t compared) {
  Record scratch;
  const LinkLimits limits{group.Get(Record::kMtu), group.Get(Record::kRate),
                          group.Get(Record::kPacketLifetime)};
  if (!ApplyLimits(query, limits, /*can_lower=*/false, scratch)) return false;
  query.record.Set(Record::kPKey, AsFullMember(query.record.Get(Record::kPKey)));
  query.mask &= compared;
  return Satisfies(group, query);
}

}  // namespace

Groups::Groups(const Directory& directory, Announce announce)
    : directory_(directory), announce_(std::move(announce)) {
  const Gid broadcast{0xFF12'401B'FFFF'0000, Guid{0xFFFF'FFFF}};
  Create({Record()
              .Set(Record::kMgid, broadcast)
              .Set(Record::kQKey, 0xB1B)
              .Set(Record::kPKey, kDefaultPKey)});
  groups_[broadcast].permanent = true;
}

MadStatus Groups::CheckMember(PortRef requester, const SaQuery<Record>& query) const {
  if ((query.mask & kNeededToJoin) != kNeededToJoin) return MadStatus::kSaTooFewComponents;
  const PortRef member = directory_.Find(query.record.Get(Record::kPortGid));
  if (!member || query.record.Get(Record::kMgid).prefix >> 56 != 0xFF)
    return MadStatus::kSaInvalidGid;
  return member == requester && query.record.Get(Record::kJoinState) != 0
             ? MadStatus::kOk
             : MadStatus::kSaInvalidRequest;
}

MadStatus Groups::Join(PortRef requester, SaQuery<Record>& query) {
  if (const MadStatus status = CheckMember(requester, query); status != MadStatus::kOk)
    return status;
  const Gid mgid = query.record.Get(Record::kMgid);
  const uint8_t join_state = query.record.Get(Record::kJoinState);
  if (!groups_.contains(mgid)) {
    if ((query.mask & kNeededToCreate) != kNeededToCreate) return MadStatus::kSaTooFewComponents;
    if ((join_state & kKeepsGroupAlive) == 0) return MadStatus::kSaInvalidRequest;
    if (const MadStatus status = Create(query); status != MadStatus::kOk) return status;
    announce_(Trap::kGroupCreated, mgid);
  }
  Group& group = groups_[mgid];
  if (!Fits(group.record, query, kNeededToCreate)) return MadStatus::kSaInvalidRequest;
  query.record = RecordOf(group, requester, group.members[requester] |= join_state);
  RouteOrDelete(mgid);
  return MadStatus::kOk;
}

MadStatus Groups::Create(SaQuery<Record> query) {
  std::set<Lid> taken;
  for (const auto& [mgid, group] : groups_) taken.insert(group.record.Get(Record::kMlid));
  if (taken.size() == kGroupsMax) return MadStatus::kSaNoResources;
  uint16_t mlid = Raw(kFirstMulticastLid);
  while (taken.contains(Lid{mlid})) ++mlid;
  const Gid mgid = query.record.Get(Record::kMgid);
  Record record = query.record;
  record.Set(Record::kMlid, Lid{mlid}).Set(Record::kScope, static_cast<uint8_t>(mgid.prefix >> 48));
  record.Set(Record::kPKey, AsFullMember(record.Get(Record::kPKey)))
      .Set(Record::kPortGid, {})
      .Set(Record::kJoinState, 0);
  const LinkLimits limits{query.Names(Record::kMtu) ? kBestLimits.mtu : kDefaultLimits.mtu,
                          query.Names(Record::kRate) ? kBestLimits.rate : kDefaultLimits.rate,
                          kDefaultLimits.packet_lifetime};
  if (!ApplyLimits(query, limits, /*can_lower=*/true, record)) return MadStatus::kSaInvalidRequest;
  groups_[mgid].record = record;
  return MadStatus::kOk;
}

MadStatus Groups::Leave(PortRef requester, SaQuery<Record>& query) {
  if (const MadStatus status = CheckMember(requester, query); status != MadStatus::kOk)
    return status;
  const Gid mgid = query.record.Get(Record::kMgid);
  const auto group = groups_.find(mgid);
  if (group == groups_.end() || !group->second.members.contains(requester))
    return MadStatus::kSaInvalidRequest;
  uint8_t& held = group->second.members[requester];
  const uint8_t left = held & query.record.Get(Record::kJoinState);
  if (left == 0) return MadStatus::kSaInvalidRequest;
  held ^= left;
  if (held == 0) group->second.members.erase(requester);
  query.record = RecordOf(group->second, requester, left);
  RouteOrDelete(mgid);
  return MadStatus::kOk;
}

void Groups::List(const SaQuery<Record>& query, bool trusted, Matches& matches) const {
  const uint64_t about_members = MaskOf(Record::kPortGid, Record::kJoinState);
  for (const auto& [mgid, group] : groups_) {
    if (!Fits(group.record, query, ~about_members)) continue;
    if (!trusted && !query.Names(Record::kPortGid)) {
      matches.Add(group.record);
      continue;
    }
    for (const auto& [member, join_state] : group.members) {
      matches.AddIfSatisfies(RecordOf(group, member, join_state),
                             {query.record, query.mask & about_members});
    }
  }
}

void Groups::Refresh() {
  std::vector<Gid> mgids;
  for (auto& [mgid, group] : groups_) {
    std::erase_if(group.members, [&](const auto& member) {
      return !directory_.Find(directory_.subnet.port(member.first).gid());
    });
    mgids.push_back(mgid);
  }
  for (const PortRef port : directory_.ports)
    ClearMulticastRoutes(directory_.subnet.node(port.node));
  for (const Gid& mgid : mgids) RouteOrDelete(mgid);
}

Record Groups::RecordOf(const Group& group, PortRef member, uint8_t join_state) const {
  return Record(group.record)
      .Set(Record::kPortGid, directory_.subnet.port(member).gid())
      .Set(Record::kJoinState, join_state);
}

// A group that was made by a join goes with its last full member.
void Groups::RouteOrDelete(const Gid& mgid) {
  const Group& group = groups_[mgid];
  const bool stays = group.permanent || std::ranges::any_of(group.members, [](const auto& member) {
                       return (member.second & kKeepsGroupAlive) != 0;
                     });
  std::vector<PortRef> members;
  for (const auto& [member, join_state] : group.members) {
    if (stays) members.push_back(member);
  }
  RouteMulticast(directory_.subnet, directory_.ports, group.record.Get(Record::kMlid), members);
  if (stays) return;
  groups_.erase(mgid);
  announce_(Trap::kGroupDeleted, mgid);
}

}  // namespace madrigal::internal
