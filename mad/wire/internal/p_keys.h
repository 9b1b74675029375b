// IBA 10.9.1: a P_Key's low 15 bits name a partition, and its top bit gives the kind of membership.
#pragma once

#include <cstdint>

namespace madrigal::internal {

inline constexpr uint16_t kFullMemberBit = 0x8000;
inline constexpr uint16_t kDefaultPartition = 0x7FFF;

// The partition's number, which is also the key of its limited members.
constexpr uint16_t PartitionOf(uint16_t p_key) {
  return static_cast<uint16_t>(p_key & ~kFullMemberBit);
}

constexpr bool IsFullMember(uint16_t p_key) { return (p_key & kFullMemberBit) != 0; }

constexpr uint16_t AsFullMember(uint16_t p_key) { return p_key | kFullMemberBit; }

constexpr uint16_t WithOtherMembership(uint16_t p_key) { return p_key ^ kFullMemberBit; }

// Partition 0 marks an unused entry of a P_Key table.
constexpr bool IsValidPKey(uint16_t p_key) { return PartitionOf(p_key) != 0; }

constexpr bool InSamePartition(uint16_t one, uint16_t other) {
  return PartitionOf(one) == PartitionOf(other);
}

// IBA 10.9.3: whether the holders of two keys may talk. Two limited members may not.
constexpr bool PKeysMatch(uint16_t one, uint16_t other) {
  return IsValidPKey(one) && InSamePartition(one, other) &&
         (IsFullMember(one) || IsFullMember(other));
}

}  // namespace madrigal::internal
