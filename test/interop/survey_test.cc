// ibnetdiscover, iblinkinfo, ibqueryerrors and ibtracert beside the stock tools, on ibsim.

#include <set>
#include <sstream>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/interop/ibsim.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {
namespace {

// Each node's lines, in their order, but the nodes in any.
Finished InAnyOrder(Finished run) {
  std::multiset<std::string> records;
  std::string record;
  std::istringstream lines(run.out);
  for (std::string line; std::getline(lines, line);) {
    const bool belongs_to_last =
        line.starts_with("  ") || (record.starts_with("vendid") && !line.empty());
    if (!belongs_to_last) records.insert(std::exchange(record, ""));
    if (!line.starts_with("# Topology file")) record += line + "\n";
  }
  records.insert(record);
  run.out.clear();
  for (const std::string& each : records) run.out += each;
  return run;
}

void ExpectSame(const Ibsim& ibsim, const std::string& tool,
                const std::vector<std::string>& argument_lists) {
  for (const std::string& arguments : argument_lists) {
    Finished ours = InAnyOrder(ibsim.Ours(tool, arguments));
    const Finished stock = InAnyOrder(ibsim.Stock(tool, arguments));
    EXPECT_FALSE(stock.out.empty()) << tool << " " << arguments << stock.err;
    EXPECT_EQ(ours.status, stock.status) << tool << " " << arguments << ours.err;
    EXPECT_TRUE(ours.out == stock.out) << tool << " " << arguments << "\n"
                                       << FirstDifference(ours.out, stock.out);
  }
}

const std::string kNames =
    "--node-name-map " +
    WriteTestFile("names",
                  "0x0002c90300000400 \"the store\"\n0x0002c90200000200 \"edge switch\"\n");

TEST(Survey, TheTopologyAndLinksAreTheStockToolsWithAndWithoutAManager) {
  Ibsim ibsim;
  for (const bool has_manager : {false, true}) {
    if (has_manager) ibsim.StartOpenSm();
    ExpectSame(ibsim, "ibnetdiscover",
               {"", "-p", "-l", "-H", "-S", "-f", kNames, "-p " + kNames, "-l " + kNames});
    ExpectSame(ibsim, "iblinkinfo",
               {"", "-l", "-d", "-p", "--cas-only", "--switches-only", "-l " + kNames, "-D 0,1",
                "-D 0,1,5"});
  }
}

TEST(Survey, TheErrorsAreTheStockToolsAndClearingClearsThem) {
  Ibsim ibsim;
  ibsim.StartOpenSm();
  ibsim.Console("PerformanceSet \"edge\"[2] PortCounters.SymbolErrorCounter=2000");
  ibsim.Console("PerformanceSet \"old\"[3] PortCounters.PortRcvSwitchRelayErrors=3");
  ibsim.Console("PerformanceSet \"store\"[1] PortCounters.LinkDownedCounter=4");
  const std::string thresholds =
      WriteTestFile("thresholds", "# Ours\nSymbolErrorCounter=2000\nLinkDownedCounter=3\n");
  ExpectSame(ibsim, "ibqueryerrors",
             {"--skip-sl", "--skip-sl -r", "--skip-sl -c -s LinkDownedCounter", "--skip-sl --ca",
              "--skip-sl --switch " + kNames, "--skip-sl --threshold-file " + thresholds});
  EXPECT_EQ(ibsim.Ours("ibqueryerrors", "-k").status, 1);
  EXPECT_EQ(ibsim.Stock("ibqueryerrors", "--skip-sl").status, 0);
}

// On ibsim the stock tools hang when they ask the SA about one node.
TEST(Survey, OneNodeIsShownAsTheStockToolsShowIt) {
  const DaemonProcess daemon("--fabric demo");
  daemon.Ctl("counter leaf0002 1 link_downs 2");
  for (const char* command :
       {"iblinkinfo -S 0x0002c90200400002", "iblinkinfo -G 0x0002c90200410001",
        "ibqueryerrors -r -G 0x0002c90200400002", "ibqueryerrors -D 0,1,3,3"})
    EXPECT_EQ(RunToEnd(daemon.Ours(command)).out, RunToEnd(daemon.Stock(command)).out);
}

// Reading counters changes them, except those of a port that is down.
TEST(Survey, WideCountersAreShownAsTheStockToolShowsThem) {
  const DaemonProcess daemon("--fabric demo");
  daemon.Ctl("link down leaf0000 2");
  daemon.Ctl("counter leaf0000 2 symbol_errors 123456789");
  daemon.Ctl("counter leaf0000 2 transmit_data 987654321987");
  daemon.Ctl("counter leaf0000 2 receive_data 300");
  daemon.Ctl("counter leaf0000 2 transmit_wait 1024");
  for (const std::string arguments :
       {"ibqueryerrors --data -D 0,1", "ibqueryerrors --counters -D 0,1"}) {
    const auto port_2 = [](const std::string& text) {
      const size_t start = text.find("port 2:");
      return text.substr(0, text.find('\n')) + text.substr(start, text.find('\n', start) - start) +
             text.substr(text.find("##"));
    };
    EXPECT_EQ(port_2(RunToEnd(daemon.Ours(arguments)).out),
              port_2(RunToEnd(daemon.Stock(arguments)).out));
  }
}

TEST(Survey, EveryRouteIsTheStockTools) {
  Ibsim ibsim;
  ibsim.StartOpenSm();
  std::string pairs;
  for (int pair = 0; pair < 25; ++pair)
    pairs += std::to_string(pair / 5 + 1) + " " + std::to_string(pair % 5 + 1) + "\n";
  const std::string file = "--ports-file " + WriteTestFile("pairs", pairs);
  for (const std::string& arguments : {file, "-n " + file, "4 5 " + kNames,
                                       std::string("-G 0x0002c90300000402 0x0002c90300000101")})
    EXPECT_TRUE(
        SameOutcome(ibsim.Ours("ibtracert", arguments), ibsim.Stock("ibtracert", arguments)))
        << arguments;
  const Finished lost = ibsim.Ours("ibtracert", "1 99");
  EXPECT_EQ(lost.status, 255);
  EXPECT_TRUE(Contains(lost.err, "'edge' (0x0002c90200000200) has no route to LID 99"));
}

TEST(Survey, CheckFindsNoErrorInWhatOpenSmMakesOfAFatTreeUntilALinkBreaks) {
  OutputOf({DataPath("tools/madrigal"), "ibnetdiscover", "--fabric=sim:fat-tree:4:3", "tree"});
  Ibsim ibsim(TestFolder() + "/tree");
  ibsim.StartOpenSm({"-R", "ftree"});
  // Each port of ibsim says that it supports every rate, and enables only its own.
  const std::string report = ibsim.Ours("check", "--interval 0.01 --all").out;
  EXPECT_EQ(CountOf(report, "support 12xHDR; that is not enabled on both"), 48U);
  EXPECT_TRUE(Contains(report, "\n36 nodes, 48 cables: 0 errors, 48 warnings\n")) << report;
  ibsim.Console("Error \"H-0002c9030010000a\"[1] 100");
  EXPECT_TRUE(Contains(ibsim.Ours("check", "--interval 0.01 -t 50").out,
                       "the node beyond 'leaf0002' (0x0002c90200400002) port 2 does not answer"));
}

class CorpusFile : public testing::TestWithParam<const char*> {};

TEST_P(CorpusFile, ComesBackTheSameFromDiscoveryAndFromIbsim) {
  const std::optional<std::string> path = CorpusPath(std::string("topologies/") + GetParam());
  if (!path) GTEST_SKIP() << "needs the corpus";
  const CommandLine madrigal{DataPath("tools/madrigal")};
  OutputOf(madrigal + CommandLine{"ibnetdiscover", "--fabric=sim:" + *path, "written"});
  EXPECT_EQ(OutputOf(madrigal + CommandLine{"diff", *path, "written"}), "no difference\n");
  if (CountOf(ReadWholeFile(*path), "xNDR") > 0) return;
  const Ibsim ibsim(TestFolder() + "/written");
  EXPECT_EQ(ibsim.Stock("ibnetdiscover", "stock").status, 0);
  EXPECT_EQ(RunToEnd(madrigal + CommandLine{"diff", *path, "stock"}).out, "no difference\n");
  ExpectSame(ibsim, "ibnetdiscover", {""});
  ExpectSame(ibsim, "iblinkinfo", {""});
}

INSTANTIATE_TEST_SUITE_P(Survey, CorpusFile,
                         testing::Values("selene-compute-hdr.txt", "lab-mixed-speeds.txt",
                                         "topograph-ndr.txt", "lone-hca.txt", "qdr-fdr10.txt",
                                         "plafrim-port-list.txt", "dialect-ibdiagnet.txt",
                                         "dialect-pasted.txt"));

}  // namespace
}  // namespace madrigal::testing_support
