#include "madrigal/smi/subnet/formats/topology_file.h"

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/smi/subnet/names.h"

namespace madrigal::internal {
namespace {

SubnetMapBuilder Parse(std::string_view text) { return Must(ParseSavedFabric("f", text)).topology; }

TEST(NetFile, ReadsEveryFieldOfAStockRecord) {
  SubnetMapBuilder topology = Parse(R"(# Initiated from node 00000000000000b0 port 00000000000000b9
vendid=0x2c9
devid=0xd2f2
sysimgguid=0xaa
switchguid=0xa0(a1)
Switch 149 "S-00000000000000a0"  # "a "b" # lid 9" enhanced port 0 lid 12 lmc 0
[149][ext 3] "H-00000000000000b0"[2](b9)  # "h 1xSDR" lid 4 2xXDR s=4 w=16 v=4
caguid=0xb0
Ca 2 "H-00000000000000b0"  # "h 1xSDR"
[2](b9) "S-00000000000000a0"[149]  # lid 4 lmc 1 "a "b" # lid 9" lid 12 2xXDR
)");
  const SubnetNode& edge = topology.node(0);
  EXPECT_EQ(edge.description, R"(a "b" # lid 9)");
  EXPECT_EQ(std::tuple(edge.guid, edge.system_image_guid, edge.ports[0].guid, edge.ports[0].lid),
            std::tuple(Guid{0xA0}, Guid{0xAA}, Guid{0xA1}, Lid{12}));
  EXPECT_EQ(std::tuple(edge.vendor_id, edge.device_id, edge.enhanced_port0),
            std::tuple(0x2C9U, 0xD2F2, true));
  const SubnetPort& host = topology.port({1, 2});
  EXPECT_EQ(std::tuple(host.guid, host.lid, host.lmc), std::tuple(Guid{0xB9}, Lid{4}, 1));
  EXPECT_EQ(host.peer, (PortRef{0, 149}));
  EXPECT_EQ(topology.origin(), (PortRef{1, 2}));
  EXPECT_TRUE(topology.warnings().empty());
  EXPECT_EQ(ToString(topology.port({0, 149}).rate.value()), "2xXDR");
}

TEST(NetFile, GivesIbsimNodesIbsimsGuidsAndRates) {
  SubnetMapBuilder topology = Parse(
      "Switch 8 \"S\"\n[1] \"A\"[1] w=3 s=7 e=3\n[2] \"B\"\nHca 2 \"A\"\n[1] \"S\"[1]\nHca 1 "
      "\"B\"\n");
  EXPECT_EQ(topology.node(0).guid, Guid{0x200000});
  EXPECT_EQ(topology.port({2, 1}).guid, Guid{0x100004});
  EXPECT_EQ(topology.node(1).description, "A");
  EXPECT_EQ(ToString(topology.port({1, 1}).rate.value()), "4xEDR");
  EXPECT_EQ(topology.port({2, 1}).rate, std::nullopt);
  EXPECT_TRUE(topology.warnings().empty());
}

TEST(PortList, MakesANodeOfEachHostPort) {
  SubnetMapBuilder topology = Parse(
      "SW 2 24 0x00000000000000a0 4x ???      'edge # 1'\n"
      "CA 7  2 0x00000000000000b2 4x FDR10 - SW 2 3 0x00000000000000a0 ( 'it's a host' - 'edge # "
      "1' )\n");
  EXPECT_EQ(topology.node(0).ports.size(), 25U);
  EXPECT_EQ(topology.node(1).description, "it's a host");
  EXPECT_EQ(topology.port({1, 2}).guid, Guid{0xB2});
  EXPECT_EQ(ToString(topology.port({0, 3}).rate.value()), "4xFDR10");
}

TEST(NetFile, WarnsOfWhatItLeavesOutAndLoadsTheRest) {
  const SubnetMapBuilder topology = Parse(
      "A title\nSwitch 8 \"S\"\n[1] \"Gone\"[1]\n[2] \"A\"[1] # \"a\" lid 1 4xEDR\nnonsense\n"
      "Ca 1 \"A\"\n[1] \"S\"[2] # lid 1 lmc 0 \"s\" lid 2 1xEDR\nme@host:~$\n");
  const std::vector<std::string> warnings = topology.warnings();
  ASSERT_EQ(warnings.size(), 3U);
  EXPECT_TRUE(Contains(warnings[0], "f:5: skipped"));
  EXPECT_TRUE(Contains(warnings[1], "f:3: the link to 'Gone' is left out"));
  EXPECT_TRUE(Contains(warnings[2], "f:7: this end says 1xEDR and the other 4xEDR"));
}

TEST(NetFile, ABrokenFileGetsItsNameLineAndCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "f: it defines no node"},
      {"[1] \"A\"[1]", "f:1: a port comes before any node"},
      {"Switch 8", "f:1: expected a port count and a quoted name"},
      {"Switch 255 \"S\"", "f:1: ports run from 1 to 254"},
      {"vendid=zz", "f:1: vendid needs a number"},
      {"Ca 1 \"A\"\n\nCa 1 \"A\"", "f:3: node 'A' is already defined on line 1"},
      {"Ca 1 \"A\"\n[2] \"A\"[1]", "f:2: there is no port 2"},
      {"Ca 1 \"A\"\n[1] \"A\"[1]", "f:2: a port cannot link to itself"},
      {"Ca 1 \"A\"\n[1] \"B", "f:2: expected [PORT]"},
      {"Ca 1 \"A\"\n[1] \"B\"[9]\nCa 1 \"B\"", "f:2: 'B' has 1 port,"},
      {"Ca 2 \"A\"\n[1] \"B\"[1]\n[2] \"B\"[1]\nCa 1 \"B\"", "f:3: port 1 of 'B'"},
      {"Switch 1 \"S\" # \"s\" lid 1 lmc 8", "f:1: an LMC is at most 7"},
      {"CA 1 1 0xb1 4x QDR - SW 2 'a'", "f:1: expected TYPE LID PORT GUID"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_ERROR(ParseSavedFabric("f", text), kInvalidArgument, message);
  EXPECT_ERROR(ParseSavedFabric("f", "include \"other\""), kUnimplemented, "f:1: ibsim's include");
}

TEST(NetFile, RefusesAFabricPastTheLimits) {
  std::string text;
  for (int index = 0; index < 5000; ++index)
    text += "Switch 254 \"" + std::to_string(index) + "\"\n";
  EXPECT_ERROR(ParseSavedFabric("f", text), kResourceExhausted,
               "f:4129: the fabric has more than the limit");
}

TEST(NameMap, ReadsQuotedAndBareNames) {
  const NameMap names = Must(LoadNameMap(
      WriteTestFile("map", "# c\n0x1 \"rack #2\" # c\n0x2\tbare name # c\n0x1 \"x\"\n")));
  EXPECT_EQ(names, (NameMap{{Guid{1}, "rack #2"}, {Guid{2}, "bare name"}}));
  EXPECT_ERROR(LoadNameMap(WriteTestFile("map", "\nname 0x1")), kInvalidArgument,
               "map:2: expected");
}

}  // namespace
}  // namespace madrigal::internal
