// Whether each host can use the partitions that it is in.

#include <map>
#include <set>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/smi/subnet/sweep/end_port_targets.h"
#include "madrigal/smi/subnet/sweep/key_reader.h"

namespace madrigal::internal {
namespace {

bool Enforces(const SubnetMap& map, PortRef ref) {
  const std::optional<PortInfo>& info = map.port(ref).info;
  return map.nodes[ref.node].is_switch() && info &&
         (info->Get(PortInfo::kPartitionEnforcementInbound) ||
          info->Get(PortInfo::kPartitionEnforcementOutbound));
}

// Those of each Active host port, and of the switch port that it faces if that enforces them.
absl::Status ReadKeyTables(SmpQueryService& smp, const Subject& subject, KeyTables& hosts,
                           KeyTables& guards) {
  const SubnetMap& map = subject.map;
  return smp.Run([&](SmpBatch& batch) {
    EndPortTargets switches(batch, map);
    for (const PortRef ref : EndPortsOf(map)) {
      if (ref.port == 0 || StateOf(map.port(ref)) != PortState::kActive) continue;
      if (!subject.scope.Includes(ref) && ref != map.origin) continue;
      AskEndPortForKeys(batch, map, ref, hosts[ref]);
      const PortRef peer = map.port(ref).peer;
      if (!peer || !Enforces(map, peer)) continue;
      const SubnetNode& node = map.nodes[peer.node];
      if (!node.switch_info) continue;
      const uint16_t capacity = node.switch_info->Get(SwitchInfo::kPartitionEnforcementCap);
      if (capacity > 0) AskForKeys(batch, switches.For(peer), peer.port, capacity, guards[ref]);
    }
  });
}

void CheckHost(PortRef ref, const KeyTable& host, const KeyTable* guard, Findings& findings) {
  if (!host.is_whole || (guard != nullptr && !guard->is_whole)) {
    findings.push_back({Finding::Severity::kWarning,
                        Finding::Kind::kNoAnswer,
                        {ref},
                        "an end of this cable did not give all of its P_Key table"});
    return;
  }
  if (!host.Has(kDefaultPartition)) {
    findings.push_back({.kind = Finding::Kind::kPartition,
                        .ports = {ref},
                        .text = "the port is not in the default partition, so it cannot reach the "
                                "subnet administrator"});
  }
  for (const uint16_t key : host.keys) {
    if (guard == nullptr || guard->Has(PartitionOf(key))) continue;
    findings.push_back(
        {.kind = Finding::Kind::kPartition,
         .ports = {ref},
         .text = fmt::format(
             "the port has the P_Key {:#06x}, but its switch port does not and drops such packets",
             key)});
  }
}

// Two members can talk only if one of them is a full member.
void CheckCompany(const KeyTables& hosts, Findings& findings) {
  struct Members {
    std::set<PortRef> ports;
    bool has_full = false;
  };
  std::map<uint16_t, Members> partitions;
  for (const auto& [ref, table] : hosts) {
    if (!table.is_whole) return;
    for (const uint16_t key : table.keys) {
      if (PartitionOf(key) == kDefaultPartition) continue;
      Members& members = partitions[PartitionOf(key)];
      members.ports.insert(ref);
      members.has_full = members.has_full || IsFullMember(key);
    }
  }
  for (const auto& [partition, members] : partitions) {
    if (members.has_full && members.ports.size() > 1) continue;
    findings.push_back(
        {Finding::Severity::kWarning,
         Finding::Kind::kPartition,
         {*members.ports.begin()},
         members.ports.size() == 1
             ? fmt::format("the port is the only host in partition {:#06x}", partition)
             : fmt::format(
                   "none of the {} hosts in partition {:#06x}, such as this, is a full member",
                   members.ports.size(), partition)});
  }
}

bool MayTalk(const KeyTable& one, const KeyTable& other) {
  return std::ranges::any_of(one.keys, [&](uint16_t key) {
    return IsFullMember(key) ? other.Has(PartitionOf(key)) : other.keys.contains(AsFullMember(key));
  });
}

// A host that is outside the default partition is a finding already.
void NoteIfShutOut(const Subject& subject, const KeyTables& hosts, CheckReport& report) {
  const PortRef origin = subject.map.origin;
  const auto local = hosts.find(origin);
  if (local == hosts.end() || !local->second.is_whole) return;
  size_t count = 0;
  for (const auto& [ref, table] : hosts) {
    if (ref != origin && table.is_whole && table.Has(kDefaultPartition) &&
        !MayTalk(local->second, table))
      ++count;
  }
  if (count == 0) return;
  std::vector<std::string> keys;
  for (const uint16_t key : local->second.keys) keys.push_back(fmt::format("{:#06x}", key));
  AddNote(Finding::Kind::kShutOut,
          fmt::format("partitions shut the local port out from {} of the {}", count,
                      Counted(hosts.size() - 1, "other host port", "other host ports")),
          {{{origin},
            fmt::format("{} has {}; a limited member can talk only to full members",
                        subject.names.Of(origin),
                        keys.empty() ? "no P_Key" : "the P_Keys " + Join(keys, ", "))}},
          report);
}

// Of hosts that were named. One pair is enough to show it.
void NoteHostsKeptApart(const Subject& subject, const KeyTables& tables, CheckReport& report) {
  std::map<std::string, std::pair<PortRef, KeyTable>> by_host;
  for (const auto& [ref, table] : tables) {
    const std::optional<std::string> host = HostNameOf(subject.map.nodes[ref.node]);
    if (!table.is_whole) return;
    if (host && subject.scope.Includes(ref))
      by_host.try_emplace(*host, ref, KeyTable())
          .first->second.second.keys.insert(table.keys.begin(), table.keys.end());
  }
  std::map<std::set<uint16_t>, std::string> earlier;  // A host with each set of keys.
  for (const auto& [host, entry] : by_host) {
    for (const auto& [keys, other] : earlier) {
      if (MayTalk(entry.second, {keys})) continue;
      return AddNote(Finding::Kind::kShutOut, "partitions keep some of the named hosts apart",
                     {{{by_host.at(other).first, entry.first},
                       fmt::format("{} and {} share no partition in which either is a full member",
                                   other, host)}},
                     report);
    }
    earlier.emplace(entry.second.keys, host);
  }
}

}  // namespace

absl::Status CheckPartitions(SmpQueryService& smp, const Subject& subject, CheckReport& report) {
  KeyTables hosts;
  KeyTables guards;  // By the host's port.
  RETURN_IF_ERROR(ReadKeyTables(smp, subject, hosts, guards));
  Findings& findings = report.findings;
  for (const auto& [ref, table] : hosts) {
    const auto guard = guards.find(ref);
    CheckHost(ref, table, guard != guards.end() ? &guard->second : nullptr, findings);
  }
  if (subject.map.gaps.empty() && subject.scope.is_whole()) CheckCompany(hosts, findings);
  NoteIfShutOut(subject, hosts, report);
  if (!subject.scope.is_whole()) NoteHostsKeptApart(subject, hosts, report);
  return absl::OkStatus();
}

absl::StatusOr<std::set<PortRef>> FindPortsOutOfReach(SmpQueryService& smp, const SubnetMap& map,
                                                      const CounterSample& sample) {
  KeyTables tables;
  RETURN_IF_ERROR(smp.Run([&](SmpBatch& batch) {
    for (const PortRef ref : EndPortsOf(map)) {
      if (!sample[ref.node].silent_to_limited_member.contains(ref.port)) continue;
      tables[ref].may_be_unrecorded = true;  // Release 1.0 never asked a switch for its own table.
      AskEndPortForKeys(batch, map, ref, tables[ref]);
    }
  }));
  std::set<PortRef> found;
  for (const auto& [ref, table] : tables) {
    const uint16_t partition = sample[ref.node].silent_to_limited_member.at(ref.port);
    if (table.is_whole && !table.keys.contains(AsFullMember(partition))) found.insert(ref);
  }
  return found;
}

}  // namespace madrigal::internal
