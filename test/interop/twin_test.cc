// Snapshots, dumps and partitions, with OpenSM and the stock tools as the judges.

#include <csignal>
#include <regex>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/interop/opensm.h"
#include "madrigal/test/samples/samples.h"

namespace madrigal::testing_support {
namespace {

std::string WithoutTraffic(const std::string& text) {
  return std::regex_replace(text, std::regex("Port.*(Data|Pkts):.*\n"), "");
}

std::vector<std::string> SortedLines(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  std::ranges::sort(lines);
  return lines;
}

TEST(Twin, OfARealFabricUnderOpenSmGivesStockToolsWhatTheFabricGave) {
  const std::optional<std::string> topology = CorpusPath("topologies/qdr-fdr10.txt");
  if (!topology) GTEST_SKIP() << "needs the corpus";
  const DaemonProcess live("--sm none --fabric sim:" + *topology);
  const OpenSm opensm(
      live, "-R updn -l 1 -P " + WriteTestFile("partitions",
                                               "Default=0x7fff, ipoib : ALL=full;\nStorage=0x10 : "
                                               "0x24be05ffff980031=full, 0x24be05ffff982d51;\n"));
  ASSERT_TRUE(opensm.AwaitLog("SUBNET UP")) << opensm.Log();
  live.Ctl("counter set 0xf4521403001165a0 2 symbol_errors 4711");
  live.Ctl("counter set stage114 1 receive_errors 70000");
  OutputOf(live.Ours("snapshot real.snapshot"));
  const DaemonProcess twin("--fabric sim:real.snapshot");
  for (const char* words :
       {"ibroute -G 0xf4521403001165a0", "dump_fts", "dump_fts -M", "iblinkinfo",
        "ibtracert -G 0x24be05ffff980031 0x24be05ffff985d91",
        "smpquery -G pkeys 0x24be05ffff980031", "smpquery -G pkeys 0xf4521403001165a0 2",
        "smpquery -G portinfo 0x24be05ffff982d51", "smpquery -G sl2vl 0xf4521403001165a0 2",
        "smpquery -G vlarb 0xf4521403001165a0 2", "perfquery -x -G 0xf4521403001165a0 2",
        "perfquery -x -G 0x24be05ffff980031 1", "vendstat -N -G 0x24be05ffff980031",
        "saquery -g"}) {
    EXPECT_EQ(WithoutTraffic(OutputOf(twin.Stock(words))),
              WithoutTraffic(OutputOf(live.Stock(words))))
        << words;
  }
  EXPECT_TRUE(Contains(OutputOf(twin.Stock("perfquery -x -G 0xf4521403001165a0 2")), ".4711\n"));
  EXPECT_EQ(RunToEnd(twin.Ours("check --interval 0.01")).out,
            RunToEnd(live.Ours("check --interval 0.01")).out);
}

TEST(Dumps, WhatStockToolsWriteLoadsAsTheFabricThatTheyRead) {
  const DaemonProcess live("--sm none --fabric sim:fat-tree:6:2");
  live.Ctl("link speed leaf0001 2 FDR");
  const std::string folder = NewFolder();
  const OpenSm opensm(live, "-D 0x43", "", "dump_files_dir " + folder + "\n");
  ASSERT_TRUE(opensm.AwaitLog("SUBNET UP")) << opensm.Log();
  const std::vector<std::string> expected = SortedLines(OutputOf(live.Stock("iblinkinfo -l")));
  const auto ends_in = [](const std::vector<std::string>& lines) {
    std::string text;
    for (const std::string& line : lines) text += line.substr(0, line.rfind('"')) + "\n";
    return text;
  };
  for (const std::string& path : {WriteTestFile("listing", OutputOf(live.Stock("iblinkinfo"))),
                                  WriteTestFile("lines", OutputOf(live.Stock("iblinkinfo -l"))),
                                  folder + "/opensm-subnet.lst"}) {
    const DaemonProcess twin("--fabric sim:" + path);
    EXPECT_EQ(ends_in(SortedLines(OutputOf(twin.Stock("iblinkinfo -l")))), ends_in(expected))
        << path;
  }
}

TEST(PartitionsFile, GivesEachPortTheKeysAndTheSaTheGroupsThatOpenSmDoes) {
  const std::string file = SamplePath("partitions/partitions.conf");
  const DaemonProcess ours("--fabric demo --sim-partitions " + file);
  const DaemonProcess theirs("--fabric demo --sm none");
  const OpenSm opensm(theirs, "-P " + file);
  ASSERT_TRUE(opensm.AwaitLog("SUBNET UP")) << opensm.Log();
  for (const char* route :
       {"0", "0,1", "0,1,2", "0,1,3,2,1", "0,1,3,2,2", "0,1,3,3,1", "0,1,3,3,2"}) {
    const auto keys_on = [&](const DaemonProcess& daemon) {
      CommandLine keys =
          SplitWords(OutputOf(daemon.Stock("smpquery -D pkeys " + std::string(route))));
      std::sort(keys.begin() + 2, keys.end());  // Only the first key has a set place.
      return keys;
    };
    EXPECT_EQ(keys_on(ours), keys_on(theirs)) << route;
  }
  const auto groups_on = [](const DaemonProcess& daemon) {
    return SortedLines(
        std::regex_replace(OutputOf(daemon.Stock("saquery -g")), std::regex("Mlid.*"), ""));
  };
  EXPECT_EQ(groups_on(ours), groups_on(theirs));
}

// IBA 10.9.3: two ports can talk unless both are limited members.
TEST(LimitedMembers, StockAndOurPerfqueryFailOnlyBetweenTwoOfThem) {
  const DaemonProcess daemon(
      "--fabric demo --sim-partitions " +
      WriteTestFile("limited",
                    "Default=0x7fff : ALL=limited, ALL_SWITCHES=full, 0x0002c90300100005=full;"));
  for (const auto& [from, lid, succeeds] : {std::tuple("node00001", "14", false),
                                            {"node00001", "2", true},
                                            {"node00001", "1", true},
                                            {"node00002", "14", true},
                                            {"node00007", "3", false}}) {
    const std::string words = "perfquery -t 50 " + std::string(lid) + " 1";
    EXPECT_EQ(RunToEnd(daemon.Stock(words, from)).status == 0, succeeds) << from << " " << lid;
    EXPECT_EQ(RunToEnd(daemon.Ours(words + " --from " + from)).status == 0, succeeds)
        << from << " " << lid;
  }
}

TEST(Agents, GiveStockAndOurToolsTheSameCausesAndQuirks) {
  const DaemonProcess daemon("--fabric demo");
  daemon.Ctl("counter leaf0000 2 local_physical_errors 7");
  daemon.Ctl("counter leaf0000 2 inactive_discards 8");
  for (const char* quirk : {"", "redirect", "no-all-port-select", "no-extended-counters"}) {
    if (*quirk != 0) daemon.Ctl("quirk add leaf0000 " + std::string(quirk));
    for (const std::string words :
         {"perfquery -E 2 2", "perfquery -D 2 2", "perfquery -a 2", "perfquery -C mlx5_0 2 2"}) {
      EXPECT_EQ(WithoutTraffic(OutputOf(daemon.Ours(words))),
                WithoutTraffic(OutputOf(daemon.Stock(words))))
          << words << " " << quirk;
    }
  }
  const std::string details = RunToEnd(daemon.Ours("ibqueryerrors --details")).out;
  EXPECT_TRUE(Contains(details, "[PortLocalPhysicalErrors == 7]"));
  EXPECT_TRUE(Contains(details, "[PortInactiveDiscards == 8]"));
  EXPECT_TRUE(
      Contains(RunToEnd(daemon.Stock("ibqueryerrors --details")).out, "[PortRcvErrors == 7]"));
}

// Flow "c" writes the inventory that the others read.
void ExpectOsmtestToPass(const std::vector<std::string>& flows) {
  const DaemonProcess daemon("--fabric demo");
  for (const std::string& flow : flows) {
    const Finished run =
        RunToEnd(daemon.Stock("osmtest -w 1 -l osmtest.log -f " + flow, "node00003"));
    EXPECT_TRUE(Contains(run.out, " PASS")) << flow;
  }
}

TEST(BuiltInSa, PassesOsmtest) { ExpectOsmtestToPass({"c", "v", "q", "m"}); }

// These wait for services' leases to end.
TEST(BuiltInSa, PassesOsmtestsFlowOfServicesAndAllItsFlowsTogether) {
  ExpectOsmtestToPass({"c", "s", "a"});
}

}  // namespace
}  // namespace madrigal::testing_support
