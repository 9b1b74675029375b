#pragma once

#include <vector>

#include "madrigal/mad/wire/smp.h"

namespace madrigal::internal {

// One block of a table. An SL-to-VL map has its input port as the block, and a multicast table has
// its position as the port.
struct BlockKey {
  AttributeId attribute;
  PortNumber port = 0;
  uint32_t block = 0;

  auto operator<=>(const BlockKey&) const = default;
};

using Block = std::array<uint8_t, 64>;

// Missing bytes are zeros, and extra ones are left out.
inline Block BlockOf(ByteView bytes) {
  Block block{};
  std::ranges::copy(bytes.first(std::min(bytes.size(), block.size())), block.begin());
  return block;
}

// The blocks of a port's low-priority table, and then those of its high-priority one.
inline std::vector<uint32_t> ArbitrationBlocksOf(const PortInfo& port) {
  using Table = VlArbitrationTable;
  std::vector<uint32_t> blocks;
  for (const auto& [first, capacity] :
       {std::pair(Table::kFirstLowBlock, port.Get(PortInfo::kVlArbitrationLowCap)),
        {Table::kFirstHighBlock, port.Get(PortInfo::kVlArbitrationHighCap)}}) {
    if (capacity > 0) blocks.push_back(first);
    if (capacity > Table::kEntryCount) blocks.push_back(first + 1);
  }
  return blocks;
}

}  // namespace madrigal::internal
