// Whether each host can use the partitions that it is in.

#include <map>
#include <set>

#include "madrigal/mad/wire/internal/p_keys.h"
#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/check/end_port_targets.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

struct KeyTable {
  std::set<uint16_t> keys;
  bool is_whole = true;
  bool may_be_unrecorded = false;

  bool Has(uint16_t partition) const {
    return keys.contains(partition) || keys.contains(AsFullMember(partition));
  }
};

using KeyTables = std::map<PortRef, KeyTable>;

bool Enforces(const SubnetMap& map, PortRef ref) {
  const std::optional<PortInfo>& info = map.port(ref).info;
  return map.nodes[ref.node].is_switch() && info &&
         (info->Get(PortInfo::kPartitionEnforcementInbound) ||
          info->Get(PortInfo::kPartitionEnforcementOutbound));
}

void AskForKeys(SmpBatch& batch, QueryBatch::Target target, PortNumber switch_port,
                uint32_t capacity, KeyTable& table) {
  for (uint32_t block = 0; block * PKeyTable::kEntryCount < capacity; ++block) {
    batch.Get<PKeyTable>(target,
                         {.modifier = uint32_t{switch_port} << 16 | block,
                          .may_be_unrecorded = table.may_be_unrecorded},
                         [&table](const absl::StatusOr<PKeyTable>& keys) {
                           table.is_whole = table.is_whole && keys.ok();
                           for (size_t index = 0; keys.ok() && index < PKeyTable::kEntryCount;
                                ++index) {
                             if (IsValidPKey(keys->At(index))) table.keys.insert(keys->At(index));
                           }
                         });
  }
}

void AskEndPort(SmpBatch& batch, const SubnetMap& map, PortRef ref, KeyTable& table) {
  const QueryBatch::Target target = batch.AddTarget(RouteTo(map, ref));
  batch.Get<NodeInfo>(target, {.may_be_unrecorded = table.may_be_unrecorded},
                      [&batch, target, &table](const absl::StatusOr<NodeInfo>& info) {
                        table.is_whole = info.ok();
                        if (info.ok())
                          AskForKeys(batch, target, 0, info->Get(NodeInfo::kPartitionCap), table);
                      });
}

// Those of each Active host port, and of the switch port that it faces if that enforces them.
absl::Status ReadKeyTables(SmpQueryService& smp, const SubnetMap& map, KeyTables& hosts,
                           KeyTables& guards) {
  return smp.Run([&](SmpBatch& batch) {
    EndPortTargets switches(batch, map);
    for (const PortRef ref : EndPortsOf(map)) {
      if (ref.port == 0 || StateOf(map.port(ref)) != PortState::kActive) continue;
      AskEndPort(batch, map, ref, hosts[ref]);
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

}  // namespace

absl::Status CheckPartitions(SmpQueryService& smp, const SubnetMap& map, Findings& findings) {
  KeyTables hosts;
  KeyTables guards;  // By the host's port.
  RETURN_IF_ERROR(ReadKeyTables(smp, map, hosts, guards));
  for (const auto& [ref, table] : hosts) {
    const auto guard = guards.find(ref);
    CheckHost(ref, table, guard != guards.end() ? &guard->second : nullptr, findings);
  }
  if (map.gaps.empty()) CheckCompany(hosts, findings);
  return absl::OkStatus();
}

absl::StatusOr<std::set<PortRef>> FindPortsOutOfReach(SmpQueryService& smp, const SubnetMap& map,
                                                      const CounterSample& sample) {
  KeyTables tables;
  RETURN_IF_ERROR(smp.Run([&](SmpBatch& batch) {
    for (const PortRef ref : EndPortsOf(map)) {
      if (!sample[ref.node].silent_to_limited_member.contains(ref.port)) continue;
      tables[ref].may_be_unrecorded = true;  // Release 1.0 never asked a switch for its own table.
      AskEndPort(batch, map, ref, tables[ref]);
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
