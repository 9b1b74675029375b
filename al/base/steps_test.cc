#include "madrigal/al/base/steps.h"

#include <vector>

#include <gtest/gtest.h>

namespace madrigal::internal {
namespace {

Steps Count(int first, int last, std::vector<int>& seen) {
  for (int number = first; number <= last; ++number) {
    seen.push_back(number);
    co_yield 10;
  }
}

Steps CountInTwoParts(std::vector<int>& seen, std::shared_ptr<int> /*held*/) {
  co_yield Count(1, 3, seen);
  co_yield Count(4, 5, seen);
}

TEST(Steps, ASliceEndsWithTheStepThatSpendsItsBudgetEvenInsideAnother) {
  std::vector<int> seen;
  Steps steps = CountInTwoParts(seen, nullptr);
  EXPECT_TRUE(seen.empty());
  steps.RunSlice(15);
  EXPECT_EQ(seen, (std::vector{1, 2}));
  steps.RunSlice(20);
  EXPECT_EQ(seen, (std::vector{1, 2, 3, 4}));
  EXPECT_FALSE(steps.done());
  steps.RunToEnd();
  EXPECT_EQ(seen.size(), 5U);
  EXPECT_TRUE(steps.done());
}

TEST(Steps, WorkThatIsAbandonedReleasesWhatItHolds) {
  std::vector<int> seen;
  const auto held = std::make_shared<int>();
  Steps steps = CountInTwoParts(seen, held);
  steps.RunSlice(1);
  EXPECT_EQ(held.use_count(), 2);
  steps = Steps();
  EXPECT_EQ(held.use_count(), 1);
  EXPECT_EQ(seen, std::vector{1});
}

}  // namespace
}  // namespace madrigal::internal
