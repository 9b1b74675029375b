// Credit loops, path counts and partitions, on subnets that OpenSM has set up. The stock tools say
// what the tables hold.

#include <regex>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/test/interop/opensm.h"
#include "madrigal/test/operation/shell.h"

namespace madrigal::testing_support {
namespace {

using namespace internal;

constexpr int kSide = 5;

// Five switches each way, with a host on each. The switches' GUIDs are 0x100 and on.
std::string Torus(int rows) {
  std::string text;
  for (int place = 0; place < rows * kSide; ++place) {
    text += fmt::format("caguid={:#x}\nCa 1 \"h{}\"\n", 0x1000 + place * 2, place);
  }
  for (int place = 0; place < rows * kSide; ++place) {
    text += fmt::format("switchguid={:#x}\nSwitch 8 \"s{}\"\n[5] \"h{}\"[1]\n[1] \"s{}\"[2]\n",
                        0x100 + place, place, place, place / kSide * kSide + (place + 1) % kSide);
    if (rows > 1) text += fmt::format("[3] \"s{}\"[4]\n", (place + kSide) % (rows * kSide));
  }
  return "sim:" + WriteTestFile(fmt::format("torus-{}", rows), text);
}

class Routed {
 public:
  Routed(const std::string& fabric, const std::string& options, const std::string& settings = "")
      : daemon("--sm none --fabric " + fabric), opensm(daemon, options, "", settings) {
    EXPECT_TRUE(opensm.AwaitLog("SUBNET UP")) << opensm.Log();
    map = Must(LoadSubnetMap(WriteTestFile("stock.topo", OutputOf(daemon.Stock("ibnetdiscover")))));
  }

  nlohmann::json Ours(const std::string& words) const {
    return nlohmann::json::parse(RunToEnd(daemon.Ours(words + " --json")).out);
  }

  PortRef PortIn(const nlohmann::json& port) const {
    const auto guid = Guid{std::stoull(port["port_guid"].get<std::string>(), nullptr, 16)};
    return {FindPortByGuid(map, guid).node, port["port"].get<PortNumber>()};
  }

  // For each pair of hosts, the ports by which its packets leave, as ibroute has it.
  std::vector<std::vector<PortRef>> StockPaths() const {
    std::map<std::pair<NodeIndex, Lid>, PortNumber> tables;
    std::vector<PortRef> hosts;
    const std::regex entry("\n0x([0-9a-f]{4}) ([0-9]{3}) ");
    for (const PortRef ref : EndPortsOf(map)) {
      if (ref.port != 0) hosts.push_back(ref);
      const std::string text =
          ref.port != 0
              ? ""
              : OutputOf(daemon.Stock(fmt::format("ibroute -n {}", Raw(map.port(ref).lid))));
      for (std::sregex_iterator line(text.begin(), text.end(), entry), end; line != end; ++line)
        tables[{ref.node, static_cast<Lid>(std::stoi((*line)[1], nullptr, 16))}] =
            static_cast<PortNumber>(std::stoi((*line)[2]));
    }
    std::vector<std::vector<PortRef>> paths;
    for (const PortRef from : hosts) {
      for (const PortRef to : hosts) {
        if (from == to) continue;
        std::vector<PortRef>& path = paths.emplace_back(1, from);
        for (PortRef at = map.port(from).peer; at != to; at = map.port(path.back()).peer)
          path.push_back({at.node, tables.at({at.node, map.port(to).lid})});
      }
    }
    return paths;
  }

  const DaemonProcess daemon;
  const OpenSm opensm;
  SubnetMap map;
};

void ExpectConfirmedLoop(const Routed& subnet) {
  const nlohmann::json findings = subnet.Ours("check --interval 0.01")["findings"];
  ASSERT_EQ(findings.size(), 1U) << findings;
  ASSERT_EQ(findings[0]["kind"], "credit_loop");
  std::set<std::pair<PortRef, PortRef>> turns;
  for (const std::vector<PortRef>& path : subnet.StockPaths()) {
    for (size_t step = 1; step < path.size(); ++step) turns.emplace(path[step - 1], path[step]);
  }
  const nlohmann::json& loop = findings[0]["ports"];
  ASSERT_GE(loop.size(), 4U);
  for (size_t step = 0; step < loop.size(); ++step)
    EXPECT_TRUE(
        turns.contains({subnet.PortIn(loop[step]), subnet.PortIn(loop[(step + 1) % loop.size()])}));
}

TEST(CreditLoop, MinhopMakesOneOnARingAndOnATorus) {
  for (const int rows : {1, kSide}) ExpectConfirmedLoop(Routed(Torus(rows), "-R minhop"));
}

TEST(CreditLoop, TheEnginesThatAvoidOneGiveNone) {
  const std::string seed =
      WriteTestFile("seed", "torus 5 5 1\nxp_link 0x100 0x101\nyp_link 0x100 0x105\n");
  const std::pair<std::string, std::string> engines[] = {
      {"updn", "-a " + WriteTestFile("roots", "0x100\n")},
      {"lash", "-Q"},
      {"nue", "-Q --nue_max_num_vls 4"},
      {"torus-2QoS", "-Q --torus_config " + seed}};
  for (const auto& [engine, options] : engines) {
    SCOPED_TRACE(engine);
    const Routed subnet(Torus(kSide), fmt::format("-R {} {}", engine, options));
    ASSERT_TRUE(Contains(subnet.opensm.Log(), engine + " tables configured"));
    const nlohmann::json report = subnet.Ours("check --interval 0.01 --smkey 1");
    EXPECT_EQ(report["findings"].dump() + report["notes"].dump(), "[][]");
    EXPECT_FALSE(Contains(report["not_checked"].dump(), "credit loops"));
  }
}

TEST(CreditLoop, LashMakesOneIfAllItsSlsShareAVl) {
  ExpectConfirmedLoop(
      Routed(Torus(1), "-R lash -Q", "qos_sl2vl 0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0\n"));
}

TEST(CreditLoop, IsOnlyPossibleInASnapshotWhichLacksTheSls) {
  const Routed subnet(Torus(1), "-R lash -Q");
  OutputOf(subnet.daemon.Ours("snapshot ring.snapshot"));
  const Finished run = RunScript("madrigal check --fabric sim:ring.snapshot");
  EXPECT_EQ(run.status, 0);
  EXPECT_TRUE(Contains(run.out, "note: possible_credit_loop: paths lead round these 5 links"));
}

TEST(Routes, CountWhatTheStockTablesGive) {
  const Routed subnet("sim:fat-tree:4:3", "-R ftree");
  std::map<PortRef, uint64_t> expected;
  for (const std::vector<PortRef>& path : subnet.StockPaths()) {
    for (const PortRef out : path) ++expected[out];
  }
  const nlohmann::json report = subnet.Ours("routes");
  std::map<PortRef, uint64_t> counted;
  for (const nlohmann::json& link : report["links"])
    counted[subnet.PortIn(link["from"])] = link["path_count"];
  EXPECT_EQ(counted, expected);
  EXPECT_THAT(OutputOf(subnet.daemon.Ours("routes")),
              testing::ContainsRegex("leaf -> spine +16 +0 +14 +14.0 +14 +1.00\n"));
}

TEST(Partitions, AreListedAsOpenSmWasTold) {
  const Routed subnet(
      "demo", "-P " + WriteTestFile("partitions",
                                    "Default=0x7fff : ALL=limited, SELF=full;\n"
                                    "Tenant=0x12 : 0x0002c90300100003=full, "
                                    "0x0002c90300100005=full, 0x0002c9030010000f=limited;\n"));
  EXPECT_EQ(OutputOf(subnet.daemon.Ours("partitions")),
            "partition 0x0012: 2 ports full, 1 limited\n"
            "    full     node[00001-00002]\n"
            "    limited  node00007\n"
            "partition 0x7fff (default): 1 port full, 13 limited\n"
            "    full     node00000\n"
            "    limited  node[00001-00007]\n"
            "             6 switches\n");
}

}  // namespace
}  // namespace madrigal::testing_support
