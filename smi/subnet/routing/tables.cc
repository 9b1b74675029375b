#include "madrigal/smi/subnet/routing/tables.h"

#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {

std::vector<Destination> DestinationsIn(const SubnetMap& map) {
  std::vector<std::pair<PortRef, int /*owners*/>> by_lid(Raw(kFirstMulticastLid));
  for (const PortRef ref : EndPortsOf(map)) {
    const SubnetPort& port = map.port(ref);
    if (!IsUnicast(port.lid) || (ref.port != 0 && StateOf(port) != PortState::kActive)) continue;
    const size_t end = std::min(by_lid.size(), Raw(port.lid) + (size_t{1} << port.lmc));
    for (size_t lid = Raw(port.lid); lid < end; ++lid) {
      auto& [owner, count] = by_lid[lid];
      if (!owner || !AreOneEndPort(map, owner, ref)) ++count;
      owner = ref;
    }
  }
  std::vector<Destination> destinations;
  for (size_t lid = 0; lid < by_lid.size(); ++lid) {
    if (by_lid[lid].second == 1) destinations.push_back({static_cast<Lid>(lid), by_lid[lid].first});
  }
  return destinations;
}

absl::StatusOr<ForwardingTables> ForwardingTables::Read(SmpQueryService& smp, const SubnetMap& map,
                                                        std::span<const Destination> destinations) {
  std::vector<uint32_t> blocks;
  for (const Destination& destination : destinations) {
    const uint32_t block = Raw(destination.lid) / Table::kEntryCount;
    if (blocks.empty() || blocks.back() != block) blocks.push_back(block);
  }
  ForwardingTables tables;
  tables.switches_.resize(map.nodes.size());
  RETURN_IF_ERROR(smp.Run([&](SmpBatch& batch) {
    for (NodeIndex index = 0; index < map.nodes.size(); ++index) {
      const std::optional<SwitchInfo>& info = map.nodes[index].switch_info;
      if (!info || blocks.empty()) continue;
      Switch& entry = tables.switches_[index];
      const Lid top = entry.top.emplace(info->Get(SwitchInfo::kLinearFdbTop));
      entry.blocks.resize(std::min<size_t>(Raw(top) / Table::kEntryCount, blocks.back()) + 1);
      AskForBlocks(batch, batch.AddTarget(RouteTo(map, {index, 0})), entry, blocks);
    }
  }));
  return tables;
}

// One after another, so that a large subnet's millions of questions never wait in memory.
void ForwardingTables::AskForBlocks(SmpBatch& batch, QueryBatch::Target target, Switch& entry,
                                    std::span<const uint32_t> blocks) {
  if (blocks.empty() || blocks[0] >= entry.blocks.size()) return;
  batch.Get<Table>(target, {.modifier = blocks[0]},
                   [&batch, target, &entry, blocks](const absl::StatusOr<Table>& table) {
                     if (table.ok()) entry.blocks[blocks[0]] = *table;
                     entry.is_whole = entry.is_whole && table.ok();
                     AskForBlocks(batch, target, entry, blocks.subspan(1));
                   });
}

}  // namespace madrigal::internal
