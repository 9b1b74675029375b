// Who is in which partition. ListPartitions(), in ca/survey.h, gives it.
#pragma once

#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal {

// The members are end ports, in the map's order. A port that has both keys is in both lists.
struct Partition {
  static constexpr uint16_t kDefault = 0x7FFF;

  uint16_t number = 0;  // The P_Key without its membership bit.
  std::vector<PortRef> full_members{};
  std::vector<PortRef> limited_members{};
};

struct PartitionList {
  std::vector<Partition> partitions{};  // By number.
  std::vector<PortRef> unread{};        // These did not give all of their P_Key tables.
};

}  // namespace madrigal
