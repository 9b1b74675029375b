#include "madrigal/ca/sim/manager/sm/subnet_manager.h"

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/sim/model/fat_tree.h"
#include "madrigal/smi/subnet/formats/topology_file.h"

namespace madrigal::internal {
namespace {

// The switches on the way from a host to a LID, or -1 if the way does not lead there.
int CountSwitches(const SimSubnet& subnet, PortRef from, Lid to) {
  PortRef at = subnet.LinkedPeerOf(from);
  for (int count = 0; at && count < 10; ++count) {
    if (subnet.node(at.node).EndPort(at.port).Owns(to)) return count;
    at = subnet.LinkedPeerOf({at.node, subnet.node(at.node).OutputPortFor(to)});
  }
  return -1;
}

std::vector<PortRef> SweepFrom(PortRef home, SubnetManager& subnet_manager) {
  std::vector<PortRef> managed;
  subnet_manager.Sweep(home, managed).RunToEnd();
  return managed;
}

TEST(SubnetManager, RoutesAFatTreeByShortestPathsSpreadOverTheUplinks) {
  SimSubnet subnet(Must(MakeFatTree(8, 3)));
  SubnetManager subnet_manager(subnet);
  const std::vector<PortRef> managed = SweepFrom({0, 1}, subnet_manager);
  ASSERT_EQ(managed.size(), 208U);
  std::map<PortNumber, int> load;
  for (NodeIndex host = 1; host < 128; ++host) {
    const Lid lid = subnet.port({host, 1}).lid();
    EXPECT_EQ(CountSwitches(subnet, {0, 1}, lid), host < 4 ? 1 : host < 16 ? 3 : 5);
    ++load[subnet.node(128).OutputPortFor(lid)];
  }
  for (PortNumber uplink = 5; uplink <= 8; ++uplink) EXPECT_EQ(load[uplink], 31);
}

TEST(SubnetManager, KeepsValidLidsGivesOutTheRestAndWarns) {
  SimSubnet subnet(Must(ParseSavedFabric("f", R"(Switch 8 "S" # "s" lid 1 lmc 0
Ca 2 "A"
[1] "S"[1] # lid 4 lmc 2 "s" lid 1 4xEDR
[2] "S"[2] # lid 6 lmc 1 "s" lid 1 4xEDR
Ca 1 "B"
[1] "S"[3]
Ca 1 "Island"
[1] "Other"[1]
Ca 1 "Other"
)"))
                       .topology);
  SubnetManager subnet_manager(subnet);
  const std::vector<std::string> warnings =
      subnet_manager.Warnings(SweepFrom({1, 1}, subnet_manager));
  EXPECT_EQ(subnet.port({1, 1}).lid(), Lid{4});
  EXPECT_EQ(subnet.port({1, 2}).lid(), Lid{2});
  EXPECT_EQ(subnet.port({2, 1}).lid(), Lid{8});
  EXPECT_EQ(CountSwitches(subnet, {2, 1}, Lid{7}), 1);
  EXPECT_EQ(subnet.port({3, 1}).state(), PortState::kInit);
  ASSERT_EQ(warnings.size(), 2U);
  EXPECT_TRUE(Contains(warnings[0], "1 port has a LID that is taken"));
  EXPECT_TRUE(Contains(warnings[1], "2 nodes get no LID"));
}

}  // namespace
}  // namespace madrigal::internal
