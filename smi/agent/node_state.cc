#include "madrigal/smi/agent/node_state.h"

namespace madrigal::internal {
namespace {

// Every data VL gets an equal share of the low-priority table.
VlArbitrationTable DefaultLowArbitration() {
  constexpr uint16_t kWeight = 4;
  VlArbitrationTable table;
  for (uint16_t vl = 0; vl < 8; ++vl) table.Put(vl, static_cast<uint16_t>(vl << 8 | kWeight));
  return table;
}

}  // namespace

Block NodeState::ReadBlock(const BlockKey& key) const {
  if (const auto changed = changed_blocks.find(key); changed != changed_blocks.end()) {
    return changed->second;
  }
  if (key.attribute == PKeyTable::kId && key.block == 0) {
    PKeyTable table;
    table.Put(0, kDefaultPKey);
    return table.bytes;
  }
  if (key.attribute == GuidInfo::kId && key.block == 0) {
    GuidInfo table;
    table.Put(0, ports[key.port].guid);
    return table.bytes;
  }
  if (key.attribute == VlArbitrationTable::kId && key.block == VlArbitrationTable::kFirstLowBlock) {
    return DefaultLowArbitration().bytes;
  }
  return {};
}

std::vector<uint16_t> NodeState::PKeysOf(PortNumber port) const {
  std::vector<uint16_t> keys(info.Get(NodeInfo::kPartitionCap));
  PKeyTable table;
  for (uint32_t index = 0; index < keys.size(); ++index) {
    if (index % PKeyTable::kEntryCount == 0)
      table.bytes = ReadBlock({PKeyTable::kId, port, index / 32});
    keys[index] = table.At(index);
  }
  return keys;
}

MlnxExtPortInfo NodeState::MellanoxInfoOf(PortNumber port) const {
  return MlnxExtPortInfo()
      .Set(MlnxExtPortInfo::kLinkSpeedSupported, ports[port].fdr10_supported)
      .Set(MlnxExtPortInfo::kLinkSpeedEnabled, ports[port].fdr10_enabled)
      .Set(MlnxExtPortInfo::kLinkSpeedActive, ports[port].fdr10_active);
}

}  // namespace madrigal::internal
