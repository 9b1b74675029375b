// The switches' linear forwarding tables, as they were read.
#pragma once

#include "madrigal/smi/subnet/routes.h"
#include "madrigal/smi/subnet/sweep/query_service.h"

namespace madrigal::internal {

struct Destination {
  Lid lid;
  PortRef port;
};

// Each LID of each switch and Active port, in order. A LID that two ports have is left out, since
// it has no right route.
std::vector<Destination> DestinationsIn(const SubnetMap& map);

class ForwardingTables {
 public:
  using Table = LinearForwardingTable;

  // Blocks, and reads what leads to `destinations`, which must be in order. `map` must come from
  // Discover().
  static absl::StatusOr<ForwardingTables> Read(SmpQueryService& smp, const SubnetMap& map,
                                               std::span<const Destination> destinations);
  // The same for every entry of every switch.
  static absl::StatusOr<std::vector<SwitchRoutes>> ReadWhole(SmpQueryService& smp,
                                                             const SubnetMap& map);

  // Empty if that part of the table was not read, or the switch did not give it.
  std::optional<PortNumber> Entry(NodeIndex node, Lid lid) const {
    const Switch& entry = switches_[node];
    if (!entry.top) return std::nullopt;
    if (lid > *entry.top) return Table::kNoRoute;
    const size_t block = Raw(lid) / Table::kEntryCount;
    if (block >= entry.blocks.size() || !entry.blocks[block]) return std::nullopt;
    return entry.blocks[block]->bytes[Raw(lid) % Table::kEntryCount];
  }
  // Whether the switch gave all that it was asked for.
  bool IsWhole(NodeIndex node) const { return switches_[node].is_whole; }

 private:
  struct Switch {
    std::optional<Lid> top;
    std::vector<std::optional<Table>> blocks;
    bool is_whole = true;
  };

  static void AskForBlocks(SmpBatch& batch, QueryBatch::Target target, Switch& entry,
                           std::span<const uint32_t> blocks);

  std::vector<Switch> switches_;  // By node.
};

}  // namespace madrigal::internal
