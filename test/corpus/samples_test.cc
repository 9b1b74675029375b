// The samples of each topology dialect, of the name map and of OpenSM's keys.

#include "madrigal/test/samples/samples.h"

#include <fmt/format.h>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/smi/m_keys.h"
#include "madrigal/smi/subnet/names.h"
#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal::testing_support {
namespace {

std::string OutlineOfPort(const SubnetMap& map, PortRef ref) {
  const SubnetPort& port = map.port(ref);
  const bool is_switch = map.nodes[ref.node].is_switch();
  std::string text;
  if (is_switch ? ref.port == 0 : static_cast<bool>(port.peer))
    text += fmt::format(" {:x} lid {} lmc {}", Raw(port.guid), Raw(port.lid), port.lmc);
  if (port.peer) {
    text += fmt::format(" to '{}'[{}] {}", map.nodes[port.peer.node].description, port.peer.port,
                        port.rate ? ToString(*port.rate) : "no rate");
  }
  return text.empty() ? "" : fmt::format("  [{}]{}\n", ref.port, text);
}

// A line for each node, and for each port that has a cable or an address.
std::string OutlineOf(const SubnetMap& map) {
  std::string text = "\n";
  for (NodeIndex index = 0; index < map.nodes.size(); ++index) {
    const SubnetNode& node = map.nodes[index];
    const char* const type = node.is_switch()             ? "switch"
                             : node.type == NodeType::kCa ? "CA"
                                                          : "router";
    text += fmt::format("{} '{}' {:x} ports {}\n", type, node.description, Raw(node.guid),
                        node.ports.size() - 1);
    for (size_t number = 0; number < node.ports.size(); ++number)
      text += OutlineOfPort(map, {index, static_cast<PortNumber>(number)});
  }
  if (map.origin) text += fmt::format("from '{}'\n", map.nodes[map.origin.node].description);
  for (const SubnetGap& gap : map.gaps)
    text += fmt::format("gap '{}'[{}] {}\n", map.nodes[gap.port.node].description, gap.port.port,
                        gap.detail);
  return text;
}

constexpr std::pair<std::string_view, std::string_view> kOutlines[] = {
    {"ibnetdiscover.txt", R"(
switch 'leaf' 2c90200000001 ports 4
  [0] 2c90200000001 lid 2 lmc 0
  [1] to 'a mlx5_0'[1] 4xEDR
  [2] to 'b mlx5_0'[2] 1xSDR
CA 'a mlx5_0' 2c90300000010 ports 1
  [1] 2c90300000011 lid 1 lmc 0 to 'leaf'[1] 4xEDR
CA 'b mlx5_0' 2c90300000020 ports 2
  [2] 2c90300000022 lid 4 lmc 1 to 'leaf'[2] 1xSDR
from 'a mlx5_0'
gap 'leaf'[3] does not answer
)"},
    // A port list has no node GUIDs, so a node takes its port's.
    {"port-list.txt", R"(
switch 'leaf' 2c90200000001 ports 2
  [0] 2c90200000001 lid 2 lmc 0
  [1] to 'a mlx5_0'[1] 4xEDR
CA 'a mlx5_0' 2c90300000011 ports 1
  [1] 2c90300000011 lid 1 lmc 0 to 'leaf'[1] 4xEDR
)"},
    // The GUIDs are those that ibsim makes up.
    {"ibsim.txt", R"(
switch 'sw' 200000 ports 4
  [0] 200000 lid 0 lmc 0
  [1] to 'a'[1] no rate
  [2] to 'up'[1] 1xDDR
switch 'up' 200001 ports 2
  [0] 200001 lid 0 lmc 0
  [1] to 'sw'[2] 1xDDR
  [2] to 'r'[1] no rate
CA 'a' 100000 ports 1
  [1] 100001 lid 0 lmc 0 to 'sw'[1] no rate
router 'r' 100002 ports 1
  [1] 100003 lid 0 lmc 0 to 'up'[2] no rate
)"},
    {"ibdiagnet.txt", R"(
switch 'MF0;hall-2:MCS8500/S03/U1' 2c90200000710 ports 41
  [0] 2c90200000710 lid 30 lmc 0
  [5] to 'ml07  HCA-2'[1] 4xHDR
  [40] to 'shelf #4; top'[1] 2xHDR
CA 'ml07  HCA-2' 2c90300000810 ports 1
  [1] 2c90300000810 lid 31 lmc 0 to 'MF0;hall-2:MCS8500/S03/U1'[5] 4xHDR
CA 'shelf #4; top' 2c90300000820 ports 1
  [1] 2c90300000820 lid 32 lmc 0 to 'MF0;hall-2:MCS8500/S03/U1'[40] 2xHDR
)"},
    {"pasted.txt", R"(
switch 'top-of-rack' 2c90200000900 ports 12
  [0] 2c90200000900 lid 0 lmc 0
  [7] to 'login2 mlx4_0'[2] 4xFDR10
CA 'login2 mlx4_0' 2c90300000a00 ports 2
  [2] 2c90300000a02 lid 8 lmc 2 to 'top-of-rack'[7] 4xFDR10
)"},
    {"tabs-lost.txt", R"(
switch 'leaf' 2c90200000001 ports 12
  [0] 2c90200000001 lid 2 lmc 0
  [12] to 'a mlx5_0'[1] 4xHDR
CA 'a mlx5_0' 2c90300000010 ports 1
  [1] 2c90300000011 lid 1 lmc 0 to 'leaf'[12] 4xHDR
)"},
    {"opensm-subnet.lst", R"(
CA 'io1 {x} HCA-1' 2c90300000b00 ports 2
  [2] 2c90300000b02 lid 26 lmc 0 to 'core'[11] 4xFDR
switch 'core' 2c90200000c00 ports 12
  [0] 2c90200000c00 lid 1 lmc 0
  [11] to 'io1 {x} HCA-1'[2] 4xFDR
from 'core'
)"},
    {"iblinkinfo.txt", R"(
CA 'a mlx5_0' 2c90300000011 ports 1
  [1] 2c90300000011 lid 1 lmc 0 to 'leaf'[1] 4xEDR
CA 'b mlx5_0' 2c90300000022 ports 2
  [2] 2c90300000022 lid 4 lmc 0 to 'leaf'[2] 1xFDR
switch 'leaf' 2c90200000001 ports 3
  [0] 2c90200000001 lid 2 lmc 0
  [1] to 'a mlx5_0'[1] 4xEDR
  [2] to 'b mlx5_0'[2] 1xFDR
)"},
    {"iblinkinfo-l.txt", R"(
CA 'a mlx5_0' 2c90300000011 ports 1
  [1] 2c90300000011 lid 1 lmc 0 to 'leaf'[1] 4xFDR10
switch 'leaf' 2c90200000001 ports 2
  [0] 2c90200000001 lid 2 lmc 0
  [1] to 'a mlx5_0'[1] 4xFDR10
)"},
    {"ibdiagnet.net_dump", R"(
switch 'MF0;north:MQM9700/U1' 2c90200000d00 ports 3
  [0] 2c90200000d00 lid 3 lmc 0
  [1] to 'gpu1 mlx5_4'[1] 4xNDR
  [3] to 'MF0;south:MQM9700/U1'[2] 2xHDR
switch 'MF0;south:MQM9700/U1' 2c90200000d80 ports 2
  [0] 2c90200000d80 lid 4 lmc 0
  [2] to 'MF0;north:MQM9700/U1'[3] 2xHDR
CA 'gpu1 mlx5_4' 2c90300000e00 ports 1
  [1] 2c90300000e00 lid 7 lmc 0 to 'MF0;north:MQM9700/U1'[1] 4xNDR
)"},
    {"ibdiagnet.db_csv", R"(
CA 'a mlx5_0' 2c90300000010 ports 1
  [1] 2c90300000011 lid 1 lmc 0 to 'leaf, row 2'[1] 4xEDR
switch 'leaf, row 2' 2c90200000001 ports 2
  [0] 2c90200000001 lid 2 lmc 0
  [1] to 'a mlx5_0'[1] 4xEDR
  [2] to 'b mlx5_0'[1] 4xEDR
CA 'b mlx5_0' 2c90300000020 ports 1
  [1] 2c90300000021 lid 5 lmc 0 to 'leaf, row 2'[2] 4xEDR
from 'a mlx5_0'
)"},
};

TEST(Samples, EachTopologyDialectGivesItsNodesAndCables) {
  EXPECT_EQ(SamplesOf("topology").size(), std::size(kOutlines)) << "each sample needs an outline";
  for (const auto& [name, outline] : kOutlines) {
    SCOPED_TRACE(name);
    std::vector<std::string> warnings;
    EXPECT_EQ(
        OutlineOf(Must(LoadSubnetMap(SamplePath("topology/" + std::string(name)), &warnings))),
        std::string(outline));
    EXPECT_EQ(warnings, std::vector<std::string>());
  }
}

TEST(Samples, TheNameMapGivesQuotedAndBareNames) {
  const NameMap expected{{Guid{0x0002'c902'0040'0000}, "leaf größe"},
                         {Guid{0x0002'c902'0040'0001}, "spine one"}};
  EXPECT_EQ(Must(LoadNameMap(SamplePath("name-map/racks.txt"))), expected);
}

TEST(Samples, OpenSmsCacheGivesTheKeyForALidAndForADirectedRoute) {
  constexpr Guid kLocal{0x0002'c902'0040'0000};
  const MKeys keys = Must(MKeys::Load(SamplePath("guid2mkey/guid2mkey"), /*fallback=*/1));
  EXPECT_EQ(keys.KeyFor(Lid{2}, kLocal), 7U);
  EXPECT_EQ(keys.KeyFor(Lid{3}, kLocal), 1U);
  EXPECT_EQ(keys.KeyFor(Lid{5}, kLocal), 0xFFU);
  EXPECT_EQ(keys.KeyFor(Route::Directed({3}), kLocal), 0xFFU);
  EXPECT_EQ(keys.KeyFor(Route::Directed({3, 1}), kLocal), 7U);
}

}  // namespace
}  // namespace madrigal::testing_support
