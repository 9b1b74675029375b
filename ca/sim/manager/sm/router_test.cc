#include <random>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/sim/manager/sm/subnet_manager.h"
#include "madrigal/ca/sim/model/fat_tree.h"
#include "madrigal/ca/sim/model/sim_routes.h"
#include "madrigal/smi/subnet/map/queries.h"

namespace madrigal::internal {
namespace {

using Tables = std::vector<std::vector<PortNumber>>;

class Rerouting : public testing::Test {
 protected:
  Rerouting() { Sweep(); }

  void Sweep() { manager.Sweep(kHome, managed).RunToEnd(); }

  Tables TablesNow() const {
    Tables tables;
    for (NodeIndex index = 0; index < subnet.node_count(); ++index)
      tables.push_back(subnet.node(index).linear_forwarding);
    return tables;
  }

  bool Leads(PortRef from, PortRef to) const {
    WalkPosition position{from};
    return WalkTables(SimRoutes{subnet, subnet.port(to).lid()}, position,
                      [&](PortRef out) { return subnet.LinkedPeerOf(out); }) == WalkEnd::kArrived;
  }

  size_t CountBrokenRoutes() const {
    size_t broken = 0;
    for (const PortRef from : managed) {
      for (const PortRef to : managed) broken += Leads(from, to) ? 0 : 1;
    }
    return broken;
  }

  static constexpr PortRef kHome{0, 1};
  SimSubnet subnet{Must(MakeFatTree(4, 3))};
  SubnetManager manager{subnet};
  std::vector<PortRef> managed;
  const std::vector<Cable> cables = CablesOf(subnet.topology().map());
};

TEST_F(Rerouting, ChangesOnlyTheRoutesThatACableCarried) {
  for (const Cable& cable : cables) {
    if (cable.near == kHome || cable.far == kHome) continue;
    const Tables before = TablesNow();
    const std::vector<PortRef> all = managed;
    subnet.TakeLinkDown(cable.near);
    std::vector<std::pair<NodeIndex, Lid>> intact;
    for (const PortRef from : all) {
      for (const PortRef to : all) {
        if (from.port == 0 && Leads(from, to))
          intact.emplace_back(from.node, subnet.port(to).lid());
      }
    }
    Sweep();
    EXPECT_EQ(CountBrokenRoutes(), 0U);
    for (const auto& [node, lid] : intact)
      ASSERT_EQ(subnet.node(node).OutputPortFor(lid), before[node][Raw(lid)]);
    subnet.Train(cable.near);
    Sweep();
    ASSERT_EQ(TablesNow(), before);
  }
}

TEST_F(Rerouting, ReachesAllThatIsLeftAfterAnyChangesAndAbandonedSweepsAndThenGoesBack) {
  const Tables first = TablesNow();
  std::mt19937 random(16);
  for (int round = 0; round < 150; ++round) {
    const PortRef end = cables[random() % cables.size()].near;
    if (random() % 3 == 0) {
      subnet.TakeLinkDown(end);
    } else {
      subnet.Train(end);
    }
    if (round % 3 == 0) {
      manager.Sweep(kHome, managed).RunSlice(Steps::kSliceCost + random() % 3000);
      continue;
    }
    Sweep();
    ASSERT_EQ(CountBrokenRoutes(), 0U) << round;
  }
  for (const Cable& cable : cables) subnet.Train(cable.near);
  Sweep();
  EXPECT_EQ(TablesNow(), first);
}

}  // namespace
}  // namespace madrigal::internal
