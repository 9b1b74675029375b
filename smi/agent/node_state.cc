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

BlockKey MulticastBlockOf(Lid mlid, PortNumber port) {
  return {MulticastForwardingTable::kId, static_cast<PortNumber>(port / 16),
          static_cast<uint32_t>(Raw(mlid) - Raw(kFirstMulticastLid)) / 32};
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
  return key.attribute == SlToVlTable::kId ? BlockOf(usual_sl_to_vl.bytes) : Block();
}

void NodeState::WriteBlock(const BlockKey& key, const Block& block) {
  changed_blocks.erase(key);
  if (ReadBlock(key) != block) changed_blocks.emplace(key, block);
}

std::optional<uint16_t> NodeState::FindPKey(PortNumber port,
                                            absl::FunctionRef<bool(uint16_t)> fits) const {
  const uint32_t capacity = PKeyCapacityOf(port);
  PKeyTable table;
  for (uint32_t index = 0; index < capacity; ++index) {
    if (index % PKeyTable::kEntryCount == 0)
      table.bytes = ReadBlock({PKeyTable::kId, port, index / 32});
    if (IsValidPKey(table.At(index)) && fits(table.At(index))) return table.At(index);
  }
  return std::nullopt;
}

void NodeState::SetPKeys(PortNumber port, std::span<const uint16_t> keys) {
  const size_t capacity = PKeyCapacityOf(port);
  for (uint32_t block = 0; block * PKeyTable::kEntryCount < capacity; ++block) {
    const size_t first = block * PKeyTable::kEntryCount;
    const size_t end = std::min({keys.size(), capacity, first + PKeyTable::kEntryCount});
    PKeyTable table;
    for (size_t index = first; index < end; ++index) table.Put(index, keys[index]);
    WriteBlock({PKeyTable::kId, port, block}, table.bytes);
  }
}

uint16_t NodeState::PKeyCapacityOf(PortNumber port) const {
  return EndPortNumber(port) == port ? info.Get(NodeInfo::kPartitionCap)
                                     : switch_info.Get(SwitchInfo::kPartitionEnforcementCap);
}

std::vector<PortNumber> NodeState::MulticastPortsFor(Lid mlid) const {
  std::vector<PortNumber> outputs;
  for (PortNumber port = 0; port <= port_count(); ++port) {
    const auto block = changed_blocks.find(MulticastBlockOf(mlid, port));
    if (block != changed_blocks.end() &&
        (MulticastForwardingTable::FromBytes(block->second).At(Raw(mlid)) >> port % 16 & 1) != 0)
      outputs.push_back(port);
  }
  return outputs;
}

void NodeState::SetMulticastPort(Lid mlid, PortNumber port, bool included) {
  Block& block = changed_blocks[MulticastBlockOf(mlid, port)];
  auto table = MulticastForwardingTable::FromBytes(block);
  const int bit = 1 << port % 16;
  table.Put(Raw(mlid), static_cast<uint16_t>(included ? table.At(Raw(mlid)) | bit
                                                      : table.At(Raw(mlid)) & ~bit));
  block = table.bytes;
}

std::vector<uint16_t> NodeState::PKeysOf(PortNumber port) const {
  std::vector<uint16_t> keys(PKeyCapacityOf(port));
  PKeyTable table;
  for (uint32_t index = 0; index < keys.size(); ++index) {
    if (index % PKeyTable::kEntryCount == 0)
      table.bytes = ReadBlock({PKeyTable::kId, port, index / 32});
    keys[index] = table.At(index);
  }
  return keys;
}

MlnxExtPortInfo NodeState::MellanoxInfoOf(PortNumber port) const {
  return MlnxExtPortInfo::FromBytes(ReadBlock({MlnxExtPortInfo::kId, port}))
      .Set(MlnxExtPortInfo::kLinkSpeedSupported, ports[port].fdr10_supported)
      .Set(MlnxExtPortInfo::kLinkSpeedEnabled, ports[port].fdr10_enabled)
      .Set(MlnxExtPortInfo::kLinkSpeedActive, ports[port].fdr10_active);
}

}  // namespace madrigal::internal
