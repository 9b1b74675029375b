#include "madrigal/smi/subnet/names.h"

#include "madrigal/al/base/host_list.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/testing/status_matchers.h"

namespace madrigal::internal {
namespace {

using Nodes = std::vector<NodeIndex>;

SubnetMap Cluster() {
  SubnetMap map;
  for (const std::string description :
       {"MF0;leaf3:MQM9700/U1", "MF0;core1:CS7500/L01/U1", "MF0;core1:CS7500/S02/U1",
        "gpu01 mlx5_0", "gpu01 mlx5_1", "gpu02 mlx5_0", "store1.example.org HCA-1",
        "MT4129 ConnectX7   Mellanox Technologies"}) {
    map.nodes.push_back({.type = description.starts_with("MF0") ? NodeType::kSwitch : NodeType::kCa,
                         .guid = Guid{0x100 + map.nodes.size()},
                         .description = description,
                         .ports = {{}, {}}});
  }
  return map;
}

TEST(SubnetNames, FindsANodeByEachOfItsNamesInAnyLetterCase) {
  const SubnetNames names(Cluster(), {{Guid{0x107}, "login1 mlx5_0"}});
  const std::pair<const char*, NodeIndex> cases[] = {
      {"LEAF3", 0},         {"mf0;leaf3:mqm9700/u1", 0},
      {"core1/L01/U1", 1},  {"core1/s02", 2},
      {"gpu01  MLX5_1", 4}, {"gpu02", 5},
      {"store1", 6},        {"login1", 7},
      {"0x106", 6}};
  for (const auto& [name, node] : cases) EXPECT_EQ(Must(names.FindNode(name)), node) << name;
}

TEST(SubnetNames, ShortNamesFitOneNodeAndKeepSlots) {
  const SubnetNames names(Cluster());
  EXPECT_EQ(names.NameOf(0), "leaf3");
  EXPECT_EQ(names.NameOf(1), "core1/L01/U1");
  EXPECT_EQ(names.NameOf(7), "0x0000000000000107");
  for (NodeIndex node = 0; node < 8; ++node)
    EXPECT_EQ(Must(names.FindNode(names.NameOf(node))), node);
}

TEST(SubnetNames, AMissSuggestsAndAnAmbiguityLists) {
  const SubnetNames names(Cluster());
  EXPECT_ERROR(names.FindNode("laef3"), kNotFound, "did you mean 'leaf3'");
  EXPECT_ERROR(names.FindNode("gpu01"), kInvalidArgument, "'gpu01 mlx5_0', 'gpu01 mlx5_1'");
  EXPECT_ERROR(names.FindNodes("gpu[01-04]"), kNotFound, "off or without a link: gpu[03-04]");
}

TEST(SubnetNames, AHostStandsForAllItsAdapters) {
  const SubnetNames names(Cluster());
  EXPECT_EQ(Must(names.FindNodes("gpu[01-02],store1,GPU01")), (Nodes{3, 4, 5, 6}));
  EXPECT_EQ(Must(names.FindNodes("core1")), (Nodes{1, 2}));
}

TEST(HostList, ExpandsAsSlurmDoesAndRefusesTheRest) {
  EXPECT_EQ(Join(Must(ExpandHostList("r[1-2]n[09-10],x,a[3,5]")), " "),
            "r1n09 r1n10 r2n09 r2n10 x a3 a5");
  for (const char* list : {"a[", "a[2-1]", "a[x]", "a[0-99999999999]", "a[1-999]b[1-999]"})
    EXPECT_FALSE(ExpandHostList(list).ok()) << list;
}

}  // namespace
}  // namespace madrigal::internal
