#include "madrigal/smi/subnet/routing/multicast_tables.h"

#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

using Table = MulticastForwardingTable;

constexpr uint32_t kPortsInMask = 16;
constexpr uint32_t kPositionShift = 28;

// A switch that does not say how much of its table is in use gives a top of 0.
bool IsInUse(const SwitchInfo& info, size_t entry) {
  const Lid top = info.Get(SwitchInfo::kMulticastFdbTop);
  return entry < info.Get(SwitchInfo::kMulticastFdbCap) &&
         (top < kLastUnicastLid || Raw(kFirstMulticastLid) + entry <= Raw(top));
}

std::vector<uint32_t> ModifiersFor(const SubnetNode& node, const std::set<uint32_t>& blocks) {
  std::vector<uint32_t> modifiers;
  for (const uint32_t block : blocks) {
    if (!node.switch_info || !IsInUse(*node.switch_info, block * Table::kEntryCount)) break;
    for (uint32_t position = 0; size_t{position} * kPortsInMask < node.ports.size(); ++position)
      modifiers.push_back(position << kPositionShift | block);
  }
  return modifiers;
}

}  // namespace

absl::StatusOr<MulticastTables> MulticastTables::Read(SmpQueryService& smp, const SubnetMap& map,
                                                      std::span<const Lid> mlids) {
  MulticastTables tables;
  std::set<uint32_t> blocks;
  for (const Lid mlid : mlids) {
    tables.outputs_.try_emplace(mlid);
    blocks.insert((uint32_t{Raw(mlid)} - Raw(kFirstMulticastLid)) / Table::kEntryCount);
  }
  std::optional<NodeIndex> silent;
  RETURN_IF_ERROR(smp.Run([&](SmpBatch& batch) {
    for (NodeIndex index = 0; index < map.nodes.size() && !blocks.empty(); ++index) {
      if (!map.nodes[index].is_switch()) continue;
      if (!map.nodes[index].switch_info) silent = index;
      const QueryBatch::Target target = batch.AddTarget(RouteTo(map, {index, 0}));
      for (const uint32_t modifier : ModifiersFor(map.nodes[index], blocks)) {
        batch.Get<Table>(target, {.modifier = modifier},
                         [&, index, modifier](const absl::StatusOr<Table>& table) {
                           if (table.ok()) tables.AddBlock(map, index, modifier, *table);
                           if (!table.ok()) silent = index;
                         });
      }
    }
  }));
  if (!silent) return tables;
  return Error(Code::kUnavailable, "{} did not give its multicast table",
               DescribeNode(map.nodes[*silent]));
}

void MulticastTables::AddBlock(const SubnetMap& map, NodeIndex index, uint32_t modifier,
                               const Table& table) {
  const SubnetNode& node = map.nodes[index];
  const size_t first_entry = (modifier & 0xFFFF) * Table::kEntryCount;
  const size_t first_port = size_t{modifier >> kPositionShift} * kPortsInMask;
  for (size_t entry = first_entry; entry < first_entry + Table::kEntryCount; ++entry) {
    const auto outputs = outputs_.find(static_cast<Lid>(Raw(kFirstMulticastLid) + entry));
    if (outputs == outputs_.end() || !IsInUse(node.switch_info.value_or(SwitchInfo()), entry))
      continue;
    const uint32_t mask = table.At(entry - first_entry);
    for (size_t bit = 0; bit < kPortsInMask && first_port + bit < node.ports.size(); ++bit) {
      if ((mask >> bit & 1) != 0)
        outputs->second.insert({index, static_cast<PortNumber>(first_port + bit)});
    }
  }
}

}  // namespace madrigal::internal
