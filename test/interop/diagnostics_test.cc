// Unmodified infiniband-diags on the daemon, whose fabric is known, and the daemon on ibsim.

#include <csignal>
#include <deque>
#include <regex>

#include <fmt/format.h>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/interop/ibsim.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {
namespace {

// Eighteen hosts on six leaves, and three spines. The daemon's node has LID 1, and its leaf LID 2.
class Diagnostics : public testing::Test {
 protected:
  std::string Stock(const std::string& words, const std::string& from = "") const {
    return OutputOf(daemon.Stock(words, from));
  }
  std::string LidOf(const std::string& node) const {
    const std::string text = Stock("ibstat", node);
    const size_t start = text.find("Base lid: ") + 10;
    return text.substr(start, text.find('\n', start) - start);
  }

  DaemonProcess daemon{"--fabric sim:fat-tree:6:2"};
};

TEST_F(Diagnostics, IbnetdiscoverFindsEveryCableWhereItIs) {
  const std::string ports = Stock("ibnetdiscover -p");
  EXPECT_EQ(CountOf(ports, "\n"), 72U);
  const auto cable = [&](const char* from, int near, int port, const char* to, int far,
                         int far_port) {
    const std::regex line(
        fmt::format(R"( {} 0x\w+ 4x EDR - \w\w +\d+ +{} 0x\w+ \( '{}{:04}[^']*' - '{}{:04}' \))",
                    port, far_port, from, near, to, far));
    return std::regex_search(ports, line);
  };
  for (int host = 0; host < 18; ++host)
    EXPECT_TRUE(cable("node0", host, 1, "leaf", host / 3, host % 3 + 1)) << host;
  for (int leaf = 0; leaf < 6; ++leaf) {
    for (int spine = 0; spine < 3; ++spine)
      EXPECT_TRUE(cable("leaf", leaf, 4 + spine, "spine", spine, leaf + 1)) << leaf;
  }
}

TEST_F(Diagnostics, IblinkinfoShowsWhatCtlHasDone) {
  EXPECT_EQ(CountOf(Stock("iblinkinfo -l"), "4X      25.78125 Gbps Active/  LinkUp"), 72U);
  daemon.Ctl("link down leaf0002 5");
  daemon.Ctl("link width leaf0004 1 1x");
  EXPECT_TRUE(WaitFor([&] {
    return CountOf(Stock("iblinkinfo -l"), "1X      25.78125 Gbps Active/  LinkUp") == 2;
  }));
  EXPECT_EQ(CountOf(Stock("iblinkinfo -l"), "Down/ Polling"), 2U);
}

TEST_F(Diagnostics, TheQueriesPrintWhatOursDo) {
  daemon.Ctl("counter leaf0000 3 symbol_errors 77");
  EXPECT_TRUE(Contains(Stock("perfquery 2 3"), "SymbolErrorCounter:..............77\n"));
  EXPECT_TRUE(Contains(Stock("ibstat", "node00004"), "Port GUID: 0x0002c90300100009\n"));
  EXPECT_TRUE(Contains(Stock("smpquery -D nodedesc 0,1,5,6"), "leaf0005\n"));
  for (const char* words : {"ibstat", "ibstat -p", "smpquery nodeinfo 2", "smpquery portinfo 2 4",
                            "smpquery -D switchinfo 0,1,4", "smpquery -c nodedesc 2 0,4",
                            "smpquery -G nodedesc 0x0002c90300100009", "smpquery pkeys 1",
                            "smpquery sl2vl 2 1", "perfquery 2 3", "perfquery -x 2 3"}) {
    EXPECT_TRUE(SameOutcome(RunToEnd(daemon.Ours(words)), RunToEnd(daemon.Stock(words)))) << words;
  }
  Stock("perfquery -R 2 3");
  EXPECT_TRUE(Contains(Stock("perfquery 2 3"), "SymbolErrorCounter:..............0\n"));
}

TEST_F(Diagnostics, IbrouteAndIbtracertFollowTheTables) {
  const std::string table = Stock("ibroute 2");
  EXPECT_TRUE(Contains(table, "27 valid lids dumped"));
  EXPECT_TRUE(
      Contains(table, " 003 : (Channel Adapter portguid 0x0002c90300100005: 'node00002 mlx5_0')"));
  const std::string path = Stock("ibtracert 1 " + LidOf("node00017"));
  EXPECT_TRUE(std::regex_search(
      path, std::regex("leaf0000.*\n.*spine.*\n.*leaf0005.*\n\\[3\\] -> ca.*node00017.*\nTo ca")))
      << path;
}

TEST_F(Diagnostics, IbportstateDisablesAPortAndEnablesItAgain) {
  Stock("ibportstate 2 2 disable");
  EXPECT_TRUE(Contains(Stock("ibportstate 2 2"), "Disabled"));
  EXPECT_TRUE(Contains(Stock("ibstat", "node00001"), "State: Down"));
  Stock("ibportstate 2 2 enable");
  EXPECT_TRUE(WaitFor([&] { return CountOf(Stock("ibstat", "node00001"), "State: Active") == 1; }));
}

TEST_F(Diagnostics, SminfoFollowsTheManager) {
  EXPECT_TRUE(Contains(Stock("sminfo", "node00009"), "sm lid 1 sm guid 0x2c90300100001,"));
  daemon.Ctl("manager move node00004");
  const std::string moved = Stock("sminfo", "node00009");
  EXPECT_TRUE(Contains(moved, "sm guid 0x2c90300100009,"));
  EXPECT_TRUE(Contains(moved, "SMINFO_MASTER"));
}

TEST_F(Diagnostics, IbpingIsAnsweredByTheDaemonOrByItsOwnServer) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size());
  const std::string pong = Stock("ibping -c 1 1", "node00009");
  EXPECT_TRUE(Contains(pong, std::string("Pong from ") + host.data()));
  const Process server(daemon.Stock("ibping -S", "node00012"));
  ASSERT_TRUE(
      WaitFor([&] { return CountOf(OutputOf(daemon.Ours("ctl tree")), "1 registered") == 1; }));
  EXPECT_TRUE(Contains(Stock("ibping -f -c 50 " + LidOf("node00012")),
                       "50 packets transmitted, 50 received"));
}

TEST_F(Diagnostics, SaqueryReadsTheBuiltInManagersTables) {
  for (const auto& [query, heading, count] :
       std::vector<std::tuple<std::string, std::string, size_t>>{
           {"-N", "NodeRecord dump", 27},
           {"LR", "LinkRecord dump", 72},
           {"PIR", "PortInfoRecord dump", 18 + 9 * 7},
           {"SWIR", "SwitchInfoRecord dump", 9},
           {"LFTR", "LFT Record dump", 9},
           {"PR --slid 1", "PathRecord dump", 27},
           {"SMIR", "SMInfoRecord dump", 1},
           {"GIR", "GUIDInfo Record dump", 27},
           {"--smkey 1 PKTR 1", "PKeyTableRecord dump", 4}}) {
    const std::string stock = Stock("saquery " + query);
    EXPECT_EQ(CountOf(stock, heading), count) << query;
    EXPECT_EQ(WithoutActivityCount(stock),
              WithoutActivityCount(OutputOf(daemon.Ours("saquery " + query))))
        << query;
  }
  EXPECT_EQ(Stock("saquery -O " + LidOf("node00011")), "node00011 mlx5_0\n");
}

TEST(DaemonOnIbsim, ServesSeveralClientsAtOnceThroughOnePort) {
  Ibsim ibsim;
  ibsim.StartOpenSm();
  const DaemonProcess daemon("--fabric rdma", ibsim.Attached({}));
  std::deque<Process> clients;
  for (int count = 0; count < 12; ++count) clients.emplace_back(daemon.Stock("ibnetdiscover -p"));
  const std::string expected = ibsim.Stock("ibnetdiscover", "-p").out;
  ASSERT_NE(expected, "");
  for (Process& client : clients) EXPECT_EQ(client.Wait().out, expected);
  EXPECT_TRUE(SameOutcome(RunToEnd(daemon.Ours("smpquery portinfo 2 1")),
                          ibsim.Stock("smpquery", "portinfo 2 1")));
}

}  // namespace
}  // namespace madrigal::testing_support
