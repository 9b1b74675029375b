// Whether each multicast group's tables make one tree that reaches all its members.

#include <map>
#include <set>

#include <absl/container/flat_hash_map.h>

#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/map/node_sets.h"
#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/smi/subnet/routing/multicast_tables.h"
#include "madrigal/smi/subnet/sweep/group_reader.h"

namespace madrigal::internal {
namespace {

using Kind = Finding::Kind;

// Several groups may share an MLID, and then its tree.
struct Group {
  Gid mgid;
  std::set<PortRef> members;
  std::set<PortRef> receivers;
};

struct Fault {
  Kind kind;
  PortRef port;
  Lid mlid;
  Gid mgid;

  auto operator<=>(const Fault&) const = default;
};

struct Look {
  std::set<Fault> faults;
  size_t group_count = 0;
  bool knows_members = false;
};

std::map<Lid, Group> GroupsIn(const SubnetMap& map, const std::vector<McMemberRecord>& records) {
  using Record = McMemberRecord;
  absl::flat_hash_map<Guid, PortRef> by_guid;
  for (const PortRef ref : EndPortsOf(map)) by_guid.emplace(map.port(ref).guid, ref);
  std::map<Lid, Group> groups;
  for (const Record& record : records) {
    if (record.Get(Record::kMlid) < kFirstMulticastLid) continue;
    Group& group = groups.try_emplace(record.Get(Record::kMlid), Group{record.Get(Record::kMgid)})
                       .first->second;
    const auto member = by_guid.find(record.Get(Record::kPortGid).guid);
    if (member == by_guid.end() || record.Get(Record::kJoinState) == 0) continue;
    group.members.insert(member->second);
    if ((record.Get(Record::kJoinState) & (Record::kFullMember | Record::kNonMember)) != 0)
      group.receivers.insert(member->second);
  }
  return groups;
}

class TreeCheck {
 public:
  TreeCheck(const SubnetMap& map, const MulticastTables& tables, Lid mlid, const Group& group,
            std::set<Fault>& faults)
      : map_(map), tables_(tables), mlid_(mlid), group_(group), faults_(faults) {}

  void Run() {
    std::vector<PortRef> one_way;
    std::set<PortRef> reached;
    for (const PortRef out : tables_.OutputsFor(mlid_)) {
      const PortRef next = out.port == 0 ? out : map_.port(out).peer;
      if (!next || (out.port != 0 && StateOf(map_.port(out)) != PortState::kActive)) continue;
      if (out.port == 0 || !map_.nodes[next.node].is_switch()) {
        reached.insert(next);
      } else if (!tables_.Sends(next, mlid_)) {
        one_way.push_back(out);
      } else if (out < next && !trees_.Join(out.node, next.node)) {
        Add(Kind::kMulticastLoop, out);
      }
    }
    for (const PortRef out : one_way) {
      if (trees_.SetOf(out.node) == trees_.SetOf(map_.port(out).peer.node))
        Add(Kind::kMulticastLoop, out);
    }
    // A manager makes no tree for a lone member.
    if (group_.members.size() != 1)
      CheckReceivers(group_.members.empty() ? reached : group_.receivers, reached);
  }

 private:
  void Add(Kind kind, PortRef port) { faults_.insert({kind, port, mlid_, group_.mgid}); }

  // The tree is the part with the most receivers. Parts may meet beyond a silent port.
  void CheckReceivers(const std::set<PortRef>& receivers, const std::set<PortRef>& reached) {
    std::map<NodeIndex, std::vector<PortRef>> parts;
    for (const PortRef ref : receivers) {
      const PortRef at = ref.port == 0 ? ref : map_.port(ref).peer;
      if (!at || !map_.nodes[at.node].is_switch()) continue;
      if (reached.contains(ref)) {
        parts[trees_.SetOf(at.node)].push_back(ref);
      } else {
        Add(Kind::kMulticastHole, ref);
      }
    }
    if (parts.size() < 2 || !map_.gaps.empty()) return;
    parts.erase(
        std::ranges::max_element(parts, {}, [](const auto& part) { return part.second.size(); }));
    for (const auto& [part, cut_off] : parts) {
      for (const PortRef ref : cut_off) Add(Kind::kMulticastHole, ref);
    }
  }

  const SubnetMap& map_;
  const MulticastTables& tables_;
  const Lid mlid_;
  const Group& group_;
  std::set<Fault>& faults_;
  NodeSets trees_{map_.nodes.size()};
};

absl::StatusOr<Look> LookAtTrees(const LiveCheck& live, const SaClient& sa, const SubnetMap& map) {
  const absl::StatusOr<std::vector<McMemberRecord>> records = ReadGroups(sa, live.trusted_sa);
  if (!records.ok()) return WithContext("the SA did not list the groups", records.status());
  const std::map<Lid, Group> groups = GroupsIn(map, *records);
  std::vector<Lid> mlids;
  mlids.reserve(groups.size());
  for (const auto& [mlid, group] : groups) mlids.push_back(mlid);
  ASSIGN_OR_RETURN(const MulticastTables tables, MulticastTables::Read(live.smp, map, mlids));
  Look look{.group_count = groups.size(), .knows_members = live.trusted_sa != nullptr};
  for (const auto& [mlid, group] : groups) {
    TreeCheck(map, tables, mlid, group, look.faults).Run();
    look.knows_members = look.knows_members || !group.members.empty();
  }
  return look;
}

// A port that joins or leaves while the tables are read looks like a fault, but only once.
absl::StatusOr<Look> LookTwiceIfFaulty(const LiveCheck& live, const SaClient& sa,
                                       const SubnetMap& map) {
  ASSIGN_OR_RETURN(Look first, LookAtTrees(live, sa, map));
  if (first.faults.empty()) return first;
  RETURN_IF_ERROR(live.smp.Pause(live.interval));
  ASSIGN_OR_RETURN(const Look second, LookAtTrees(live, sa, map));
  std::erase_if(first.faults, [&](const Fault& fault) { return !second.faults.contains(fault); });
  return first;
}

// One finding for all the groups that have a fault in one place.
void ReportFaults(const std::set<Fault>& faults, Findings& findings) {
  std::map<std::pair<Kind, PortRef>, std::vector<Fault>> by_place;
  for (const Fault& fault : faults) by_place[{fault.kind, fault.port}].push_back(fault);
  for (const auto& [place, alike] : by_place) {
    std::string groups =
        fmt::format("the group {} (MLID {:#06x})", ToString(alike[0].mgid), Raw(alike[0].mlid));
    if (alike.size() > 1) groups += fmt::format(" and {} more", alike.size() - 1);
    findings.push_back(
        {.kind = place.first,
         .ports = {place.second},
         .text = place.first == Kind::kMulticastLoop
                     ? fmt::format("the switches send {} round a loop through this cable", groups)
                     : fmt::format("the tree of {} does not reach this member", groups)});
  }
}

}  // namespace

void CheckMulticast(const LiveCheck& live, const absl::StatusOr<SaClient>& sa, const SubnetMap& map,
                    CheckReport& report) {
  const absl::StatusOr<Look> look = sa.ok() ? LookTwiceIfFaulty(live, *sa, map) : sa.status();
  if (!look.ok()) return report.not_checked.push_back({"multicast", Message(look.status())});
  ReportFaults(look->faults, report.findings);
  if (look->group_count > 0 && !look->knows_members)
    report.not_checked.push_back({"multicast members", "the SA names them only with its SM_Key"});
}

}  // namespace madrigal::internal
