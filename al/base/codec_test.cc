#include "madrigal/al/base/codec.h"

#include <gtest/gtest.h>

namespace madrigal::internal {
namespace {

// One structure in two releases, and the same around a list of nested ones.
struct FirstPart {
  static constexpr bool kHasLength = true;
  uint16_t number = 0;
  MADRIGAL_FIELDS(m.number)
};
struct LaterPart {
  static constexpr bool kHasLength = true;
  uint16_t number = 0;
  std::string name = "unnamed";
  MADRIGAL_FIELDS(m.number)
  MADRIGAL_TAIL(m.name)
};
struct FirstWhole {
  std::vector<FirstPart> parts;
  uint8_t after = 0;
  MADRIGAL_FIELDS(m.parts, m.after)
};
struct LaterWhole {
  std::vector<LaterPart> parts;
  uint8_t after = 0;
  uint32_t older = 7;
  uint32_t newer = 8;
  MADRIGAL_FIELDS(m.parts, m.after)
  MADRIGAL_TAIL(m.older, m.newer)
};

std::vector<uint8_t> Encoded(const auto& value) {
  std::vector<uint8_t> bytes;
  Encoder(bytes).Put(value);
  return bytes;
}

TEST(Codec, ALaterReaderGivesAddedMembersTheirDefaults) {
  const auto whole = Decode<LaterWhole>(Encoded(FirstWhole{{{1}, {2}}, 3}));
  ASSERT_TRUE(whole);
  ASSERT_EQ(whole->parts.size(), 2U);
  EXPECT_EQ(whole->parts[1].number, 2);
  EXPECT_EQ(whole->parts[1].name, "unnamed");
  EXPECT_EQ(std::tie(whole->after, whole->older, whole->newer), std::tuple(3, 7U, 8U));
}

TEST(Codec, AnEarlierReaderPassesOverAddedMembers) {
  const auto whole = Decode<FirstWhole>(Encoded(LaterWhole{{{1, "a"}, {2, "b"}}, 3, 4, 5}));
  ASSERT_TRUE(whole);
  ASSERT_EQ(whole->parts.size(), 2U);
  EXPECT_EQ(whole->parts[1].number, 2);
  EXPECT_EQ(whole->after, 3);
}

TEST(Codec, ATailMayEndOnlyBetweenItsMembers) {
  const std::vector<uint8_t> bytes = Encoded(LaterWhole{{{1, "a"}}, 3, 4, 5});
  for (size_t missing = 0; missing <= bytes.size(); ++missing) {
    const auto whole = Decode<LaterWhole>(ByteView(bytes).first(bytes.size() - missing));
    ASSERT_EQ(whole.has_value(), missing == 0 || missing == 4 || missing == 8) << missing;
    if (!whole) continue;
    EXPECT_EQ(whole->parts.at(0).name, "a");
    EXPECT_EQ(whole->older, missing < 8 ? 4U : 7U);
    EXPECT_EQ(whole->newer, missing < 4 ? 5U : 8U);
  }
}

TEST(Codec, ANestedStructureCannotReadPastItsLength) {
  EXPECT_EQ(Encoded(FirstPart{0x0201}), (std::vector<uint8_t>{2, 0, 0, 0, 1, 2}));
  EXPECT_FALSE(Decode<FirstPart>(std::vector<uint8_t>{1, 0, 0, 0, 1, 2}));
  EXPECT_FALSE(Decode<FirstPart>(std::vector<uint8_t>{3, 0, 0, 0, 1, 2}));
}

}  // namespace
}  // namespace madrigal::internal
