#include "madrigal/ca/sim/model/sim_subnet.h"

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/sim/model/fat_tree.h"
#include "madrigal/smi/subnet/formats/topology_file.h"

namespace madrigal::internal {
namespace {

TEST(SimSubnet, RunsALinkAtTheRateThatItsFileStates) {
  const SubnetMapBuilder topology =
      Must(
          ParseSavedFabric(
              "f",
              "Switch 149 \"S\"\n[149] \"H\"[2] # \"h\" lid 4 2xXDR\nCa 2 \"H\"\n[2] \"S\"[149]\n"))
          .topology;
  EXPECT_EQ(ToString(*SimSubnet(topology).RateOf({0, 149})), "2xXDR");
}

TEST(FatTree, HasTheTextbookSizeWithEveryPortCabled) {
  for (const auto& [radix, levels, nodes] : {std::tuple(36U, 2U, 702U), {24U, 3U, 4176U}}) {
    const SubnetMapBuilder tree = Must(MakeFatTree(radix, levels));
    EXPECT_EQ(tree.nodes().size(), nodes);
    for (const SubnetNode& node : tree.nodes()) {
      ASSERT_TRUE(std::all_of(node.ports.begin() + 1, node.ports.end(),
                              [](auto& port) { return bool(port.peer); }));
    }
  }
  EXPECT_ERROR(MakeFatTree(5, 2), kInvalidArgument, "even");
  EXPECT_ERROR(MakeFatTree(58, 3), kResourceExhausted, "49151 LIDs");
}

}  // namespace
}  // namespace madrigal::internal
