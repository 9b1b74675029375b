// Reads P_Key tables.
#pragma once

#include <map>
#include <set>

#include "madrigal/mad/wire/internal/p_keys.h"
#include "madrigal/smi/subnet/partitions.h"
#include "madrigal/smi/subnet/sweep/query_service.h"

namespace madrigal::internal {

struct KeyTable {
  std::set<uint16_t> keys;
  bool is_whole = true;
  bool may_be_unrecorded = false;

  bool Has(uint16_t partition) const {
    return keys.contains(partition) || keys.contains(AsFullMember(partition));
  }
};

using KeyTables = std::map<PortRef, KeyTable>;

// `table` must outlast the batch.
void AskForKeys(SmpBatch& batch, QueryBatch::Target target, PortNumber switch_port,
                uint32_t capacity, KeyTable& table);
void AskEndPortForKeys(SmpBatch& batch, const SubnetMap& map, PortRef ref, KeyTable& table);

// Blocks. `map` must come from Discover().
absl::StatusOr<PartitionList> ReadPartitions(SmpQueryService& smp, const SubnetMap& map);

}  // namespace madrigal::internal
