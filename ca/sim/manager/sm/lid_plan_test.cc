#include "madrigal/ca/sim/manager/sm/lid_plan.h"

#include "madrigal/al/testing/status_matchers.h"

namespace madrigal::internal {
namespace {

struct StatedLid {
  uint16_t lid;
  uint8_t lmc = 0;
};

// One adapter for each entry, whose port 1 states that LID.
LidPlan PlanOfAdapters(const std::vector<StatedLid>& stated) {
  SubnetMapBuilder topology;
  for (const auto& [lid, lmc] : stated)
    topology.port({Must(topology.AddNode({}, 1)), 1}) = {.lid = Lid{lid}, .lmc = lmc};
  return LidPlan(topology);
}

TEST(LidPlan, KeepsTheStatedLidsThatItCanAndGivesOutTheLowestFreeOnes) {
  const struct {
    std::string_view name;
    std::vector<StatedLid> stated;
    std::vector<uint16_t> assigned;
    std::vector<PortRef> refused;
  } kCases[] = {
      {"valid", {{9}, {4, 2}, {0xBFFF}}, {9, 4, 0xBFFF}, {}},
      {"none stated", {{0}, {0xFFFF}, {2}}, {1, 3, 2}, {}},
      {"taken", {{5}, {5}}, {5, 1}, {{1, 1}}},
      {"within a range", {{4, 2}, {7}}, {4, 1}, {{1, 1}}},
      {"a range over a LID", {{7}, {4, 2}}, {7, 8}, {{1, 1}}},
      {"not aligned", {{3, 1}}, {2}, {{0, 1}}},
      {"multicast", {{0xC000}}, {1}, {{0, 1}}},
      {"mixed LMCs", {{0, 2}, {0}, {0, 1}, {0}}, {4, 1, 2, 8}, {}},
  };
  for (const auto& each : kCases) {
    SCOPED_TRACE(each.name);
    LidPlan plan = PlanOfAdapters(each.stated);
    EXPECT_EQ(plan.refused(), each.refused);
    for (NodeIndex node = 0; node < each.stated.size(); ++node)
      EXPECT_EQ(plan.Assign({node, 1}, each.stated[node].lmc), Lid{each.assigned[node]}) << node;
  }
}

TEST(LidPlan, APortOwnsItsWholeRangeAndKeepsIt) {
  LidPlan plan = PlanOfAdapters({{0}});
  const PortRef port{0, 1};
  EXPECT_EQ(plan.Assign(port, 2), Lid{4});
  EXPECT_EQ(plan.Assign(port, 2), Lid{4});
  for (const Lid lid : {Lid{4}, Lid{7}}) EXPECT_EQ(plan.OwnerOf(lid), port);
  for (const Lid lid : {Lid{0}, Lid{3}, Lid{8}, kFirstMulticastLid, kPermissiveLid})
    EXPECT_EQ(plan.OwnerOf(lid), PortRef());
}

TEST(LidPlan, RunsOutOfLargeRangesBeforeSingleLids) {
  LidPlan plan = PlanOfAdapters({});
  constexpr NodeIndex kRangeCount = 0xC000 / 128 - 1;  // The range that holds LID 0 is unusable.
  for (NodeIndex node = 0; node < kRangeCount; ++node) ASSERT_TRUE(plan.Assign({node, 1}, 7));
  EXPECT_EQ(plan.Assign({kRangeCount, 1}, 7), std::nullopt);
  EXPECT_EQ(plan.Assign({kRangeCount, 1}, 0), Lid{1});
}

}  // namespace
}  // namespace madrigal::internal
