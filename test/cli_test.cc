// The command and the examples, as a user runs them, on embedded fabrics.

#include <filesystem>

#include <nlohmann/json.hpp>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {
namespace {

Finished Madrigal(const std::string& arguments, const CommandLine& environment = {}) {
  return RunToEnd(environment + CommandLine{DataPath("tools/madrigal")} + SplitWords(arguments));
}

nlohmann::json JsonOf(const std::string& arguments) {
  return nlohmann::json::parse(Madrigal(arguments + " --json").out);
}

TEST(Examples, EachPrintsItsAnswer) {
  EXPECT_EQ(RunToEnd({DataPath("docs/examples/query")}).out, "leaf0000 Active\n");
  EXPECT_EQ(CountOf(RunToEnd({DataPath("docs/examples/poll_counters")}).out, ": 0 symbol errors\n"),
            8U);
  EXPECT_EQ(RunToEnd({DataPath("docs/examples/vendor_echo")}).out, "LID 14 says olleh\n");
}

TEST(Examples, TheManualsCodeIsFromOne) {
  const std::string example = ReadWholeFile(DataPath("docs/examples/query.cc"));
  std::istringstream page(ReadWholeFile(DataPath("docs/library.md")));
  int shown = 0;
  bool in_code = false;
  for (std::string line; std::getline(page, line);) {
    in_code = line.starts_with("```") ? line == "```cpp" : in_code;
    if (!in_code || line == "```cpp") continue;
    EXPECT_TRUE(Contains(example, line));
    ++shown;
  }
  EXPECT_GT(shown, 0);
}

TEST(Cli, EveryExampleInEveryHelpWorks) {
  const DaemonProcess daemon("--fabric demo");
  const CommandLine environment{"MADRIGAL_FABRIC=" + daemon.fabric(),
                                "LD_LIBRARY_PATH=" + PeerPath("libraries"),
                                "PATH=/usr/bin:" + PeerPath("usr/sbin")};
  Madrigal("smpquery --fabric demo nodeinfo 2 --trace run.trace");
  Madrigal("ibnetdiscover --fabric demo saved.topo");
  int examples = 0;
  std::istringstream overview(Madrigal("--help").out);
  std::string line;
  while (std::getline(overview, line) && line != "Commands:") continue;
  while (std::getline(overview, line) && !line.empty()) {
    std::istringstream help(Madrigal(SplitWords(line)[0] + " --help").out);
    for (std::string example; std::getline(help, example);) {
      if (!example.starts_with("  madrigal ")) continue;
      ++examples;
      const Finished run = Madrigal(example.substr(11), environment);
      EXPECT_EQ(run.status, 0) << example << "\n" << run.err;
      const bool only_changes = example.starts_with("  madrigal ctl link") ||
                                example.starts_with("  madrigal ctl counter");
      EXPECT_EQ(run.out.empty(), only_changes) << example;
    }
  }
  EXPECT_GE(examples, 9);
}

TEST(Cli, TheFabricComesFromEitherSideOfTheNameOrTheEnvironmentAndALinkNamesTheCommand) {
  const std::string expected = "Node Description:........................leaf0000\n";
  EXPECT_EQ(Madrigal("smpquery nd 2 --fabric demo").out, expected);
  EXPECT_EQ(Madrigal("--fabric demo -C sim0 smpquery nd 2", {"MADRIGAL_FABRIC=none"}).out,
            expected);
  std::filesystem::create_symlink(DataPath("tools/madrigal"), TestFolder() + "/smpquery");
  EXPECT_EQ(RunToEnd({"MADRIGAL_FABRIC=demo", "./smpquery", "nd", "2"}).out, expected);
}

TEST(Cli, JsonHasTheDeclaredFieldsAndHidesKeysUnlessAsked) {
  const nlohmann::json info = JsonOf("smpquery --fabric demo pi 2")["port_info"];
  EXPECT_EQ(info["lid"], 2);
  EXPECT_EQ(info["state"], "Active");
  EXPECT_EQ(info["gid_prefix"], "0xfe80000000000000");
  EXPECT_EQ(info.at("m_key"), nullptr);
  EXPECT_EQ(JsonOf("smpquery --fabric demo -K pi 2")["port_info"]["m_key"], "0x0000000000000000");
  EXPECT_EQ(JsonOf("smpquery --fabric demo pkeys 2")["pkeys"],
            nlohmann::json({0xFFFF, 0, 0, 0, 0, 0, 0, 0}));
  for (const std::string operation : {"ni", "nd", "pie", "si", "sl2vl", "vlarb", "gi", "mepi"}) {
    EXPECT_GE(JsonOf("smpquery --fabric demo " + operation + " 2").size(), 3U) << operation;
  }
  EXPECT_EQ(JsonOf("ibstat --fabric demo")["adapters"][0]["ports"][0]["rate_gbps"], 100);
  EXPECT_EQ(JsonOf("doctor --fabric demo")["usable"], true);
}

TEST(Cli, AHostileDescriptionStaysText) {
  const std::string file =
      WriteTestFile("hostile", "Ca 1 \"A\" # \"a\x1b[2J\xff\"<b>\"\n[1] \"B\"[1]\nCa 1 \"B\"\n");
  EXPECT_TRUE(Contains(Madrigal("smpquery --fabric sim:" + file + " nd 1").out, ".a [2J \"<b>\n"));
  EXPECT_EQ(JsonOf("smpquery --fabric sim:" + file + " nd 1")["description"],
            "a\x1b[2J\xEF\xBF\xBD\"<b>");
  EXPECT_TRUE(Contains(Madrigal("smpquery --fabric sim:" + file + " --from x nd 1").err,
                       R"(a\x1b[2J\xff"<b>)"));
}

TEST(Cli, AnXdrPortShowsTheFieldsThatStockDoesNotKnow) {
  const std::string file = WriteTestFile(
      "xdr", "Ca 1 \"A\"\n[1] \"B\"[1] # lid 1 lmc 0 \"b\" lid 2 4xXDR\nCa 1 \"B\"\n");
  EXPECT_TRUE(Contains(Madrigal("smpquery --fabric sim:" + file + " pi 2").out,
                       "LinkSpeedExtActive2:.............212.5 Gbps\n"));
  EXPECT_TRUE(Contains(Madrigal("ibstat --fabric sim:" + file).out, "Rate: 800\n"));
}

void ExpectSaqueryLists(const std::string& fabric, size_t nodes) {
  const std::string command = "saquery -N --fabric " + fabric;
  const Finished whole = Madrigal(command);
  EXPECT_EQ(std::ranges::count(SplitWords(whole.out), "NodeRecord"), nodes) << whole.err;

  const Finished lossy = Madrigal(command + " --sim-loss 10", {"MADRIGAL_TRACE=ca:error"});
  EXPECT_TRUE(Contains(lossy.err, "simulated loss"));
  EXPECT_TRUE(lossy.out == whole.out);
}

TEST(Cli, SaqueryListsEveryNodeOfAFatTreeAlsoUnderLoss) {
  ExpectSaqueryLists("sim:fat-tree:36:2", 702);
}

TEST(Cli, SaqueryListsEveryNodeOfARealClusterAlsoUnderLoss) {
  const std::optional<std::string> path = CorpusPath("topologies/selene-compute-hdr.txt");
  if (!path) GTEST_SKIP() << "MADRIGAL_CORPUS is not set";
  ExpectSaqueryLists("sim:" + *path, 5007);
}

TEST(Cli, AResetMaskThatWouldBeReadAsEverythingIsRefused) {
  for (const std::string mask : {"0x100000000", "junk"}) {
    EXPECT_EQ(Madrigal("perfquery --fabric demo -R 2 1 " + mask).status, 2) << mask;
  }
}

TEST(Cli, LossIsSeededAndExplained) {
  const Finished lost = Madrigal("smpquery --fabric demo --sim-loss 100 ni 5");
  EXPECT_EQ(lost.status, 255);
  EXPECT_TRUE(Contains(
      lost.err,
      "no response from LID 5 to Get(NodeInfo) in 3 tries\n  cause: the node beyond port 1"));
  std::set<int> statuses;
  for (int seed = 0; seed < 12; ++seed)
    statuses.insert(
        Madrigal("smpquery --fabric demo --sim-loss 50 ni 5 --sim-seed " + std::to_string(seed))
            .status);
  EXPECT_EQ(statuses, (std::set{0, 255}));
}

TEST(Cli, TracingShowsEveryLayerOrJustTheChosenOnes) {
  const Finished chosen = Madrigal("smpquery --fabric demo ni 2", {"MADRIGAL_TRACE=mad,smi"});
  EXPECT_TRUE(Contains(chosen.err, "[MAD] :Transaction::Try():[\n"));
  EXPECT_TRUE(Contains(chosen.err, "[SMI] :SmiService::Route() :route to=fabric"));
  EXPECT_FALSE(Contains(chosen.err, "[CA]"));
  EXPECT_EQ(Madrigal("smpquery --fabric demo --trace trace.txt ni 2").err, "");
  for (const char* layer : {"Object::", "Transaction::", "SmiService::", "Network::"})
    EXPECT_TRUE(Contains(Madrigal("replay --records trace.txt").out, layer));
}

TEST(Cli, MisuseExitsWithTwo) {
  for (const char* arguments :
       {"", "frob", "smpquery --fabric", "doctor extra", "--nope", "graph --slurm picture.svg"})
    EXPECT_EQ(Madrigal(arguments).status, 2) << arguments;
}

}  // namespace
}  // namespace madrigal::testing_support
