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

absl::StatusOr<std::vector<SwitchRoutes>> ForwardingTables::ReadWhole(SmpQueryService& smp,
                                                                      const SubnetMap& map) {
  std::vector<Destination> one_of_each_block;
  for (size_t lid = 0; lid <= Raw(kLastUnicastLid); lid += Table::kEntryCount)
    one_of_each_block.push_back({static_cast<Lid>(lid), {}});
  ASSIGN_OR_RETURN(const ForwardingTables tables, Read(smp, map, one_of_each_block));
  std::vector<SwitchRoutes> switches;
  for (NodeIndex index = 0; index < map.nodes.size(); ++index) {
    if (!map.nodes[index].is_switch()) continue;
    const std::optional<Lid> top = tables.switches_[index].top;
    SwitchRoutes routes{.node = index, .is_whole = top && tables.IsWhole(index)};
    for (size_t lid = 0; top && lid <= Raw(std::min(*top, kLastUnicastLid)); ++lid)
      routes.ports.push_back(tables.Entry(index, static_cast<Lid>(lid)));
    switches.push_back(std::move(routes));
  }
  return switches;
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
