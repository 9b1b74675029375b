// 'madrigal cables', and 'madrigal diff' with a plan.

#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "madrigal/smi/subnet/map/builder.h"
#include "madrigal/smi/subnet/map/queries.h"
#include "madrigal/test/operation/shell.h"
#include "madrigal/test/samples/samples.h"

namespace madrigal::testing_support {
namespace {

using namespace internal;

TEST(Plan, OfEachSavedFabricFitsIt) {
  std::set<std::filesystem::path> paths = SamplesOf("topology");
  if (const std::optional<std::string> corpus = CorpusPath("topologies")) {
    for (const auto& entry : std::filesystem::directory_iterator(*corpus)) {
      if (entry.path().extension() == ".txt") paths.insert(entry.path());
    }
  }
  for (const std::filesystem::path& path : paths) {
    const Finished run = RunScript(
        fmt::format("madrigal cables --fabric 'sim:{0}' | madrigal diff --strict /dev/stdin '{0}'",
                    path.string()));
    EXPECT_EQ(run.status, 0) << path << run.err;
    const size_t count = CablesOf(Must(LoadSubnetMap(path))).size();
    EXPECT_TRUE(("\n" + run.out)
                    .ends_with(fmt::format("\n{} planned cable{} in place: no difference\n", count,
                                           count == 1 ? "" : "s")))
        << path << run.out;
  }
}

TEST(Plan, FromASpreadsheetIsHeldAgainstTheFabric) {
  const Finished run = RunScript("madrigal diff " + SamplePath("plan/spreadsheet.csv"));
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(
      run.out,
      "swapped_cables: rows 6, 7: expected leaf0000 port 3 to spine0001 port 1 and leaf0000 port 4 "
      "to spine0000 port 1, "
      "found leaf0000 port 3 to spine0000 port 1 and leaf0000 port 4 to spine0001 port 1\n"
      "slow_cable: row 8: leaf0001 port 1 to node00002 mlx5_0 runs at 4xEDR, but HDR is planned\n"
      "unknown_row: row 9: expected 'rack9' port 1 to 'store9 mlx5_0'; no node is called 'rack9'; "
      "no node is called 'store9 mlx5_0'\n"
      "not checked: 11 cables that the plan does not mention; --strict lists them\n"
      "3 planned cables in place: 3 differences\n");
}

TEST(Plan, CablesThatItDoesNotMentionCountOnlyWithStrict) {
  const std::string diff = "madrigal diff " + SamplePath("plan/links.ndt");
  EXPECT_EQ(RunScript(diff).status, 0);
  const Finished strict = RunScript(diff + " --strict");
  EXPECT_EQ(strict.status, 1);
  EXPECT_EQ(CountOf(strict.out, "unplanned_cable: "), 14U);
}

TEST(Plan, ThatCannotBeReadIsRefusedWithTheCause) {
  const std::tuple<const char*, std::string, const char*> cases[] = {
      {"a.csv", "one,two\n1,2\n", "a.csv: none of the first 100 rows is a plan's header"},
      {"b.csv", "from,from_port,to,to_port\na,1,b,1\n\"c,1,d,1\ne,1,f,1\n", "row 3 opens a quote"},
      {"empty.csv", "from,from_port,to,to_port\nleaf0000,1,,\n", "no cable below its header"},
      {"c.xlsx", std::string("PK\3\4\0\0a\0b", 9), "save the plan's sheet as CSV"}};
  for (const auto& [name, text, words] : cases) {
    WriteTestFile(name, text);
    const Finished run = RunScript(std::string("madrigal diff ") + name);
    EXPECT_EQ(run.status, 2) << name;
    EXPECT_TRUE(Contains(run.err, words));
  }
}

TEST(Summary, NamesALeafThatIsCutOffAgainstAPlanAndASavedTopology) {
  const DaemonProcess daemon("--fabric demo");
  OutputOf(ScriptOn(daemon, "madrigal cables > plan.csv; madrigal ibnetdiscover old.topo"));
  for (const char* port : {"3", "4"}) daemon.Ctl(std::string("link down leaf0002 ") + port);
  EXPECT_THAT(RunToEnd(daemon.Ours("diff plan.csv")).out,
              testing::StartsWith(
                  "summary: 'leaf0002' is off or cut off (4 planned cables)\nmissing_cable"));
  EXPECT_THAT(RunToEnd(daemon.Ours("diff old.topo")).out,
              testing::StartsWith("summary: the switch 'leaf0002' (0x0002c90200400002) is off or "
                                  "cut off, with 2 adapters\nmissing_node"));
}

TEST(Summary, TellsASilentLeafFromOneThatIsOffAndAPortThatIsDisabled) {
  const DaemonProcess daemon("--fabric demo");
  OutputOf(ScriptOn(daemon, "madrigal cables > plan.csv; madrigal ibportstate leaf0001 1 disable"));
  daemon.Ctl("silence leaf0002");
  const std::string report = RunToEnd(daemon.Ours("diff -t 20 plan.csv")).out;
  EXPECT_THAT(report, testing::StartsWith("summary: 'leaf0002' does not answer"));
  EXPECT_TRUE(Contains(report, "leaf0001 port 1 is disabled"));
}

// Swaps the far ends of two cables, moves an end, or pulls a cable. Returns the kind of difference.
std::string Recable(SubnetMapBuilder& fabric, const Cable& one, const Cable& other, int way) {
  const std::optional<LinkRate> rate = fabric.port(one.near).rate;
  const std::optional<LinkRate> other_rate = fabric.port(other.near).rate;
  fabric.Disconnect(one.near);
  if (way == 0) {
    fabric.Disconnect(other.near);
    fabric.Connect(one.near, other.far, rate);
    fabric.Connect(other.near, one.far, other_rate);
    return "swapped_cables";
  }
  if (way == 1) return "missing_cable";
  if (way == 2) {
    fabric.Connect(one.near, one.far, LinkRate{LinkWidth::k1x, LinkSpeed::kSdr});
    return "slow_cable";
  }
  const size_t spare = fabric.node(one.near.node).ports.size();
  EXPECT_OK(fabric.GrowPorts(one.near.node, spare));
  fabric.Connect({one.near.node, static_cast<PortNumber>(spare)}, one.far, rate);
  return "miswired_cable";
}

TEST(Plan, TenRandomRecablingsOfALargeRealFabricAreEachNamedAndNothingElse) {
  const std::optional<std::string> path = CorpusPath("topologies/selene-compute-hdr.txt");
  if (!path) GTEST_SKIP() << "needs the corpus";
  OutputOf(Script(fmt::format("madrigal cables --fabric 'sim:{}' > selene.csv", *path)));
  const SubnetMap map = Must(LoadSubnetMap(*path));
  ASSERT_EQ(map.nodes.size(), 5007U);
  using Named = std::pair<std::string, std::set<std::string>>;
  const auto id = [&](PortRef ref) {
    return fmt::format("{}/{}", ToString(map.nodes[ref.node].guid), ref.port);
  };
  for (const unsigned seed : {1, 2, 3}) {
    std::vector<Cable> cables = CablesOf(map);
    std::ranges::shuffle(cables, std::mt19937(seed));
    SubnetMapBuilder fabric(map);
    std::set<Named> expected;
    for (size_t count = 0; count < 10; ++count) {
      const Cable& one = cables[count * 2];
      const Cable& other = cables[count * 2 + 1];
      Named change{Recable(fabric, one, other, static_cast<int>(count % 4)),
                   {id(one.near), id(one.far)}};
      if (change.first == "swapped_cables") change.second.insert({id(other.near), id(other.far)});
      expected.insert(change);
    }
    WriteTestFile("recabled.topo", FormatSubnetMap(fabric.map()));
    const nlohmann::json report = nlohmann::json::parse(
        RunScript("madrigal diff selene.csv recabled.topo --strict --json").out);
    std::set<Named> named;
    for (const nlohmann::json& change : report["changes"]) {
      Named each{change["kind"], {}};
      for (const nlohmann::json& port : change["ports"])
        each.second.insert(
            fmt::format("{}/{}", port["guid"].get<std::string>(), port["port"].get<int>()));
      named.insert(each);
    }
    EXPECT_EQ(named, expected) << seed;
    EXPECT_EQ(report["changes"].size(), 10U);
  }
}

}  // namespace
}  // namespace madrigal::testing_support
