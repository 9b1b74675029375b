#include "madrigal/ca/sim/manager/sa/groups.h"

#include "madrigal/mad/wire/internal/mgid.h"

namespace madrigal::internal {
namespace {

using Record = McMemberRecord;

constexpr uint8_t kKeepsGroupAlive = Record::kFullMember | Record::kSendOnlyFullMember;
constexpr size_t kGroupsMax = 4096;  // What the switches' tables hold.
constexpr LinkLimits kDefaultLimits{
    .mtu = Mtu::k2048, .rate = 3, .packet_lifetime = 18};  // 10 Gb/s.
constexpr uint64_t kSaSignature = 0xA01B;                  // In the MGIDs that an SA chooses.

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
  return Satisfies(Record(group).Set(Record::kPKey, AsFullMember(group.Get(Record::kPKey))), query);
}

// IBA 4.1.1. Three flag bits are reserved, and link-local MGIDs with the SA's signature are the
// SA's to give out.
bool ClientMayCreate(const Gid& mgid) {
  const bool has_reserved_flag = (mgid.prefix >> 53 & 7) != 0;
  const bool belongs_to_sa = SignatureOf(mgid) == kSaSignature && ScopeOf(mgid) == kLinkLocalScope;
  return IsMgid(mgid) && (IsIpGroup(mgid) || (!has_reserved_flag && !belongs_to_sa));
}

Gid MgidFor(Lid mlid, uint64_t subnet_prefix) {
  return {0xFF12'0000'0000'0000 | kSaSignature << 32 | subnet_prefix >> 32,
          Guid{subnet_prefix << 32 | Raw(mlid)}};
}

LinkLimits LimitsOf(const SimSubnet& subnet, PortRef port) {
  return {subnet.port(port).info.Get(PortInfo::kMtuCap),
          RateCodeFor(Gbps(subnet.RateOf(port).value_or(LinkRate()))),
          kDefaultLimits.packet_lifetime};
}

}  // namespace

void Groups::AddPermanent(const Record& record) {
  const std::optional<Lid> mlid = FreeMlid();
  if (!mlid || groups_.contains(record.Get(Record::kMgid))) return;
  groups_[record.Get(Record::kMgid)] = {Record(record).Set(Record::kMlid, *mlid), {}, true};
  trees_.try_emplace(*mlid);
}

void Groups::Restore(std::span<const Record> records) {
  trees_ = ReadMulticastTrees(directory_.subnet);
  for (const Record& record : records) {
    const Lid mlid = record.Get(Record::kMlid);
    if (!IsMulticast(mlid)) continue;
    // A snapshot cannot tell which groups their manager would keep without members.
    Group& group = groups_[record.Get(Record::kMgid)];
    group.record = Record(record).Set(Record::kPortGid, {}).Set(Record::kJoinState, 0);
    group.permanent = true;
    trees_.try_emplace(mlid);
    if (const PortRef port = directory_.Find(record.Get(Record::kPortGid)))
      group.members[port] = {record.Get(Record::kJoinState), record.Get(Record::kProxyJoin), true};
  }
  for (auto& [mgid, group] : groups_) {
    if (!group.members.empty()) continue;
    for (const PortRef port : LeavesOf(directory_.subnet, trees_[group.record.Get(Record::kMlid)]))
      group.members[port] = {.join_state = Record::kFullMember, .is_saved = true};
  }
}

PortRef Groups::MemberIn(PortRef requester, const SaQuery<Record>& query) const {
  const PortRef member = directory_.Find(query.record.Get(Record::kPortGid));
  if (!member || member == requester) return member;
  const auto group = groups_.find(query.record.Get(Record::kMgid));
  const bool joined_itself = group != groups_.end() && group->second.members.contains(member) &&
                             !group->second.members.at(member).by_proxy;
  return !joined_itself && directory_.MaySee(requester, member) ? member : PortRef();
}

MadStatus Groups::CheckMember(PortRef requester, const SaQuery<Record>& query) const {
  if ((query.mask & kNeededToJoin) != kNeededToJoin) return MadStatus::kSaTooFewComponents;
  const uint64_t prefix = query.record.Get(Record::kPortGid).prefix;
  if (prefix != kDefaultSubnetPrefix && prefix != directory_.subnet.port(requester).gid().prefix)
    return MadStatus::kSaInvalidGid;
  return MemberIn(requester, query) && query.record.Get(Record::kJoinState) != 0
             ? MadStatus::kOk
             : MadStatus::kSaInvalidRequest;
}

MadStatus Groups::Join(PortRef requester, SaQuery<Record>& query) {
  if (const MadStatus status = CheckMember(requester, query); status != MadStatus::kOk)
    return status;
  const PortRef port = MemberIn(requester, query);
  const uint8_t join_state = query.record.Get(Record::kJoinState);
  if (const auto known = groups_.find(query.record.Get(Record::kMgid)); known == groups_.end()) {
    if (const MadStatus status = Create(query, port); status != MadStatus::kOk) return status;
  } else if (!Admits(known->second, port, query)) {
    return MadStatus::kSaInvalidRequest;
  }
  const Gid mgid = query.record.Get(Record::kMgid);
  Group& group = groups_[mgid];
  Member& member = group.members.try_emplace(port, Member{0, port != requester}).first->second;
  member.join_state |= join_state;
  query.record = RecordOf(group, port, member);
  RouteOrDelete(mgid);
  return MadStatus::kOk;
}

bool Groups::Admits(const Group& group, PortRef member, const SaQuery<Record>& query) const {
  return Fits(group.record, query, kNeededToCreate) &&
         directory_.IsInPartition(member, group.record.Get(Record::kPKey));
}

std::optional<Lid> Groups::FreeMlid() const {
  if (groups_.size() >= kGroupsMax) return std::nullopt;
  uint16_t mlid = Raw(kFirstMulticastLid);
  for (auto taken = trees_.begin(); taken != trees_.end() && Raw(taken->first) == mlid; ++taken)
    ++mlid;
  return IsMulticast(Lid{mlid}) ? std::optional(Lid{mlid}) : std::nullopt;
}

// An MGID of zero asks the SA to choose one, which this leaves in the query.
MadStatus Groups::Create(SaQuery<Record>& query, PortRef member) {
  if ((query.record.Get(Record::kJoinState) & kKeepsGroupAlive) == 0)
    return MadStatus::kSaInvalidRequest;
  if ((query.mask & kNeededToCreate) != kNeededToCreate) return MadStatus::kSaTooFewComponents;
  const std::optional<Lid> mlid = FreeMlid();
  if (!mlid) return MadStatus::kSaNoResources;
  Gid mgid = query.record.Get(Record::kMgid);
  if (mgid != Gid() && !ClientMayCreate(mgid)) return MadStatus::kSaInvalidRequest;
  if (mgid == Gid()) mgid = MgidFor(*mlid, directory_.subnet.port(member).gid().prefix);
  Record record = query.record;
  record.Set(Record::kMgid, mgid)
      .Set(Record::kMlid, *mlid)
      .Set(Record::kScope, ScopeOf(mgid))
      .Set(Record::kPKey, AsFullMember(record.Get(Record::kPKey)))
      .Set(Record::kPortGid, {})
      .Set(Record::kJoinState, 0);
  const LinkLimits best = LimitsOf(directory_.subnet, member);
  const LinkLimits limits{query.Names(Record::kMtu) ? best.mtu : kDefaultLimits.mtu,
                          query.Names(Record::kRate) ? best.rate : kDefaultLimits.rate,
                          kDefaultLimits.packet_lifetime};
  if (groups_.contains(mgid) || !directory_.IsInPartition(member, record.Get(Record::kPKey)) ||
      !ApplyLimits(query, limits, /*can_lower=*/true, record))
    return MadStatus::kSaInvalidRequest;
  groups_[mgid].record = record;
  query.record.Set(Record::kMgid, mgid);
  announce_(Trap::kGroupCreated, mgid);
  return MadStatus::kOk;
}

MadStatus Groups::Leave(PortRef requester, SaQuery<Record>& query) {
  if (const MadStatus status = CheckMember(requester, query); status != MadStatus::kOk)
    return status;
  const PortRef port = MemberIn(requester, query);
  const Gid mgid = query.record.Get(Record::kMgid);
  const auto group = groups_.find(mgid);
  if (group == groups_.end() || !group->second.members.contains(port))
    return MadStatus::kSaInvalidRequest;
  Member& member = group->second.members[port];
  const uint8_t left = query.record.Get(Record::kJoinState);
  if ((left & ~member.join_state) != 0) return MadStatus::kSaInvalidRequest;
  member.join_state ^= left;
  query.record = RecordOf(group->second, port, member);
  if (member.join_state == 0) group->second.members.erase(port);
  RouteOrDelete(mgid);
  return MadStatus::kOk;
}

// Groups may come and go between the steps.
Steps Groups::List(Listing listing, bool trusted) const {
  const SaQuery<Record> query = QueryIn<Record>(listing.request);
  const SaQuery<Record> about_members{query.record,
                                      query.mask & MaskOf(Record::kPortGid, Record::kJoinState)};
  for (auto next = groups_.begin(); next != groups_.end();) {
    const Gid mgid = next->first;
    const Group& group = next->second;
    const bool is_listed =
        Fits(group.record, query, ~about_members.mask) &&
        (trusted || directory_.IsInPartition(listing.requester, group.record.Get(Record::kPKey)));
    if (is_listed && !query.Names(Record::kPortGid) && !trusted) {
      listing.matches.Add(group.record);
    } else if (is_listed) {
      for (const auto& [port, member] : group.members) {
        if (IsPresent(port))
          listing.matches.AddIfSatisfies(RecordOf(group, port, member), about_members);
      }
    }
    co_yield listing.matches.TakeCost();
    next = groups_.upper_bound(mgid);
  }
}

Steps Groups::Refresh() {
  for (auto next = groups_.begin(); next != groups_.end();) {
    const Gid mgid = next->first;
    co_yield RefreshGroup(mgid);
    next = groups_.upper_bound(mgid);
  }
}

size_t Groups::RefreshGroup(const Gid& mgid) {
  Group& group = groups_[mgid];
  const size_t cost = 32 * group.members.size() + groups_.size();
  const size_t gone = std::erase_if(group.members, [&](const auto& member) {
    return !member.second.is_saved && !IsPresent(member.first);
  });
  std::vector<PortRef> members;
  AddPresentMembers(group, members);
  if (gone > 0 || !TreeJoins(directory_.subnet, trees_[group.record.Get(Record::kMlid)], members))
    RouteOrDelete(mgid);
  return cost;
}

bool Groups::IsPresent(PortRef port) const {
  return bool{directory_.Find(directory_.subnet.port(port).gid())};
}

void Groups::AddPresentMembers(const Group& group, std::vector<PortRef>& members) const {
  for (const auto& [port, member] : group.members) {
    if (IsPresent(port)) members.push_back(port);
  }
}

Record Groups::RecordOf(const Group& group, PortRef port, Member member) const {
  return Record(group.record)
      .Set(Record::kPortGid, directory_.subnet.port(port).gid())
      .Set(Record::kJoinState, member.join_state)
      .Set(Record::kProxyJoin, member.by_proxy);
}

// A group that was made by a join goes with its last full member. A real manager may have given
// several groups one MLID, and they then share its tree.
void Groups::RouteOrDelete(const Gid& mgid) {
  const Group& group = groups_[mgid];
  const Lid mlid = group.record.Get(Record::kMlid);
  const bool stays = group.permanent || std::ranges::any_of(group.members, [](const auto& member) {
                       return (member.second.join_state & kKeepsGroupAlive) != 0;
                     });
  if (!stays) groups_.erase(mgid);
  std::vector<PortRef> members;
  bool is_in_use = false;
  for (const auto& [other_mgid, other] : groups_) {
    if (other.record.Get(Record::kMlid) != mlid) continue;
    is_in_use = true;
    AddPresentMembers(other, members);
  }
  RouteMulticast(directory_.subnet, mlid, members, trees_[mlid]);
  if (!is_in_use) trees_.erase(mlid);
  if (!stays) announce_(Trap::kGroupDeleted, mgid);
}

}  // namespace madrigal::internal
