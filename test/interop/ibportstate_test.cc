// ibportstate beside the stock tool, and its guard.

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/interop/ibsim.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {
namespace {

// Each tool changes a fabric of its own. With no manager, nothing else changes either.
void ExpectSameSteps(const std::string& options, const std::vector<std::string>& steps,
                     int status = 0) {
  const DaemonProcess ours(options);
  const DaemonProcess stock(options);
  for (const std::string& step : steps) {
    const Finished run = RunToEnd(ours.Ours("ibportstate " + step));
    EXPECT_EQ(run.status, status) << step << "\n" << run.err;
    EXPECT_TRUE(SameOutcome(run, RunToEnd(stock.Stock("ibportstate " + step)))) << step;
  }
}

// Its switches have Mellanox's attribute.
std::string Fdr10Fabric() {
  return "--fabric sim:" + WriteTestFile("fdr10.topo", R"(devid=0x1003
Ca 2 "host"
[1] "near"[1] # "near" lid 0 4xFDR10

devid=0xc738
Switch 8 "near"
[2] "far"[1] # "far" lid 0 4xFDR10

devid=0xc738
Switch 8 "far"
)");
}

TEST(Ibportstate, ShowsPortsAndTheirPeersAsTheStockToolDoes) {
  ExpectSameSteps("--fabric demo", {"2 0", "2 1", "2 3 query", "1 1", "1 0", "-K 14 1", "-D 0 1",
                                    "-D 0,1 3", "-G 0x0002c90200400001 2", "0x2 0x2"});
  ExpectSameSteps(Fdr10Fabric(), {"-D 0 1", "-D 0 2", "-D 0,1 1", "-D 0,1 2", "-D 0,1 5"});
}

TEST(Ibportstate, ChangesStatesAsTheStockToolDoes) {
  std::vector<std::string> steps;
  for (const std::string operation : {"on", "disable", "query", "enable", "off", "on", "reset",
                                      "arm", "down", "on width 1", "query"})
    steps.push_back("-D 0,1 2 " + operation);
  steps.insert(steps.end(), {"-D 0 1 lid 5 arm", "-D 0,1 1 arm", "-D 0 1 active", "-D 0,1 1 active",
                             "-D 0,1 1"});
  ExpectSameSteps("--fabric demo --sm none", steps);
}

TEST(Ibportstate, ChangesSettingsAsTheStockToolDoes) {
  ExpectSameSteps(
      "--fabric demo --sm none",
      {"-D 0,1 2 width 1", "-D 0,1 2 speed 1 espeed 30 reset", "-D 0,1 2",
       "-D 0,1 2 width 255 speed 15 espeed 31 reset", "-D 0,1 2", "-D 0,1 0 lid 0x20 smlid 7",
       "-D 0,1,2 1 lid 8 lmc 2", "-D 0,1,2 1 query smlid 9",
       "-K -D 0,1 0 mkey 0x77 mkeylease 60 mkeyprot 2", "-K -y 0x77 -D 0,1 0 mkey 0 mkeyprot 0"});
  ExpectSameSteps(Fdr10Fabric() + " --sm none",
                  {"-D 0,1 2 fdr10 0", "-D 0,1 2 reset", "-D 0,1 2", "-D 0,1 2 fdr10 1 reset"});
}

TEST(Ibportstate, RefusesWhatTheStockToolRefuses) {
  ExpectSameSteps("--fabric demo",
                  {"2 2 explode", "2 2 enable disable", "2 2 speed", "2 2 speed 16",
                   "2 2 espeed 32", "2 2 fdr10 2", "2 2 width 32", "2 2 vls 0", "2 2 mtu 6",
                   "2 0 lid 0xc000", "2 0 smlid 0", "2 0 lmc 8", "2 0 mkeylease 65536",
                   "2 0 mkeyprot 4", "2 2 mkey 1", "2 99", "2 2 arm", "-t 20 99 1"},
                  255);
}

class PortStateOnDemo : public testing::Test {
 protected:
  Finished Run(const std::string& arguments) const {
    return RunToEnd(daemon_.Ours("ibportstate " + arguments));
  }
  size_t Links() const { return CountOf(OutputOf(daemon_.Ours("ibnetdiscover -p")), " ( '") / 2; }
  void ExpectRefused(const std::string& arguments, const std::string& reason) const {
    SCOPED_TRACE(arguments);
    const size_t links = Links();
    const Finished run = Run(arguments);
    EXPECT_NE(run.status, 0);
    EXPECT_EQ(run.out, "");
    EXPECT_TRUE(Contains(run.err, reason));
    EXPECT_EQ(Links(), links);
  }

  // The local host is on port 1 of leaf0000, whose ports 3 and 4 lead up.
  const DaemonProcess daemon_{"--fabric demo"};
};

TEST_F(PortStateOnDemo, SetsTheMtuAndLanesWhichItDoesNotShow) {
  ASSERT_EQ(Run("2 2 mtu 2 vls 1").status, 0);
  const std::string info = OutputOf(daemon_.Ours("smpquery portinfo 2 2"));
  EXPECT_TRUE(Contains(info, "NeighborMTU:.....................512\n"));
  EXPECT_TRUE(Contains(info, "OperVLs:.........................VL0\n"));
}

TEST_F(PortStateOnDemo, TakesANameAndGivesJson) {
  EXPECT_EQ(Run("LEAF0000 2").out, OutputOf(daemon_.Ours("ibportstate 2 2")));
  EXPECT_TRUE(Contains(Run("--json leaf0000 2").out, "\"peer\": {"));
  const std::string json = Run("--json leaf0000 2 width 1").out;
  EXPECT_TRUE(json.starts_with('{')) << json;
  const size_t after = json.find("\"after\"");
  EXPECT_TRUE(Contains(json.substr(0, after), R"("link_width_enabled": "1X or 4X")"));
  EXPECT_TRUE(Contains(json.substr(after), R"("link_width_enabled": "1X")"));
}

TEST_F(PortStateOnDemo, WarnsOfALinkThatHasYetToTrainToItsSettings) {
  EXPECT_EQ(Run("2 2").err, "");
  ASSERT_EQ(Run("2 2 width 1").status, 0);
  EXPECT_TRUE(Contains(Run("2 2").err, "runs at 4xEDR, but the best that both ends enable is 1x"));
}

TEST_F(PortStateOnDemo, GuessesAtNoOperand) {
  for (const auto& [arguments, operand] : {std::pair("2nd-leaf 2", "2nd-leaf"),
                                           {"2,1 2", "2,1"},
                                           {"2 2nd", "2nd"},
                                           {"2 258", "258"},
                                           {"-D 0,1st 2", "0,1st"},
                                           {"-D 3,1 2", "3,1"},
                                           {"2 2 width 1x", "1x"}})
    ExpectRefused(std::string(arguments) + " disable", "'" + std::string(operand) + "'");
  ExpectRefused("2 2 width 1 width 2 disable", "twice");
}

TEST_F(PortStateOnDemo, DoesNotDisableTheOnlyWayToANode) {
  for (const char* arguments : {"leaf0000 1 disable", "-D 0,1 1 off", "node00007 1 disable",
                                "node00007 0 disable", "-D 0,1,3,1 1 disable"}) {
    ExpectRefused(arguments, "is the only way to that node");
  }
  ExpectRefused("2 1 off", "'leaf0000' (0x0002c90200400000) port 1");
  ExpectRefused("2 1 off", "--force");
}

TEST_F(PortStateOnDemo, DisablesTheLinkThatItComesByOnlyWhileThereIsAnother) {
  const size_t links = Links();
  EXPECT_EQ(Run("-D 0,1,3,2 3 disable").status, 0);
  EXPECT_EQ(Links(), links - 1);
  ExpectRefused("-D leaf0001 4 disable", "is the only way to that node");
  EXPECT_EQ(Run("-D leaf0001 3 enable").status, 0);
  EXPECT_EQ(Links(), links);
}

TEST_F(PortStateOnDemo, DisablesTheOnlyWayWhenForced) {
  const size_t links = Links();
  EXPECT_EQ(Run("--force node00007 1 disable").status, 0);
  EXPECT_EQ(Links(), links - 1);
}

TEST_F(PortStateOnDemo, DisablesTheLocalPortAndEnablesItAgain) {
  const size_t links = Links();
  for (const std::string address : {"-D 0", "-D node00000"}) {
    EXPECT_EQ(Run(address + " 1 disable").status, 0);
    EXPECT_EQ(Links(), 0U);
    EXPECT_EQ(Run("-D 0 1 enable").status, 0);
    EXPECT_EQ(Links(), links);
  }
}

}  // namespace
}  // namespace madrigal::testing_support
