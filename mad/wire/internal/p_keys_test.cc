#include "madrigal/mad/wire/internal/p_keys.h"

#include <gtest/gtest.h>

#include "madrigal/al/types.h"

namespace madrigal::internal {
namespace {

TEST(PKeys, HaveAPartitionAndAKindOfMembership) {
  EXPECT_EQ(PartitionOf(kDefaultPKey), kDefaultPartition);
  EXPECT_EQ(PartitionOf(0x8005), 0x0005);
  EXPECT_TRUE(IsFullMember(0x8005));
  EXPECT_FALSE(IsFullMember(0x7FFF));
  EXPECT_EQ(AsFullMember(0x0005), 0x8005);
  EXPECT_EQ(AsFullMember(0x8005), 0x8005);
  EXPECT_EQ(WithOtherMembership(0x0005), 0x8005);
  EXPECT_EQ(WithOtherMembership(0x8005), 0x0005);
}

TEST(PKeys, MatchInOneValidPartitionIfEitherIsAFullMember) {
  const struct {
    uint16_t one;
    uint16_t other;
    bool same_partition;
    bool match;
  } kCases[] = {
      {0x8005, 0x8005, true, true},   {0x8005, 0x0005, true, true},  {0x0005, 0x0005, true, false},
      {0x8005, 0x8006, false, false}, {0x8000, 0x0000, true, false}, {0x8000, 0x8000, true, false},
  };
  for (const auto& [one, other, same_partition, match] : kCases) {
    SCOPED_TRACE(testing::Message() << std::hex << one << " and " << other);
    EXPECT_EQ(InSamePartition(one, other), same_partition);
    EXPECT_EQ(PKeysMatch(one, other), match);
    EXPECT_EQ(PKeysMatch(other, one), match);
  }
}

}  // namespace
}  // namespace madrigal::internal
