#include "madrigal/smi/subnet/routing/dependencies.h"

#include <bitset>
#include <random>
#include <set>

#include <gtest/gtest.h>

namespace madrigal::internal {
namespace {

TEST(Dependencies, HaveACycleJustWhenABufferReachesItself) {
  constexpr uint32_t kCount = 12;
  std::mt19937 random(1);
  int cyclic_count = 0;
  for (int round = 0; round < 500; ++round) {
    Dependencies graph;
    std::array<std::bitset<kCount>, kCount> edges{};
    for (uint32_t edge = random() % 18; edge > 0; --edge) {
      const uint32_t from = random() % kCount;
      const uint32_t to = random() % kCount;
      graph.Add(from, to);
      edges[from].set(to);
    }
    auto reach = edges;
    for (uint32_t via = 0; via < kCount; ++via) {
      for (auto& row : reach) row |= row[via] ? reach[via] : std::bitset<kCount>();
    }
    bool is_cyclic = false;
    for (uint32_t buffer = 0; buffer < kCount; ++buffer) {
      is_cyclic = is_cyclic || reach[buffer][buffer];
      EXPECT_TRUE(!reach[buffer][buffer] || graph.Core().contains(buffer));
    }
    const std::vector<uint32_t> cycle = graph.FindCycle();
    ASSERT_EQ(!cycle.empty(), is_cyclic);
    EXPECT_EQ(std::set(cycle.begin(), cycle.end()).size(), cycle.size());
    for (size_t step = 0; step < cycle.size(); ++step)
      EXPECT_TRUE(edges[cycle[step]][cycle[(step + 1) % cycle.size()]]);
    cyclic_count += is_cyclic ? 1 : 0;
  }
  EXPECT_GT(cyclic_count, 100);
  EXPECT_LT(cyclic_count, 400);
}

}  // namespace
}  // namespace madrigal::internal
