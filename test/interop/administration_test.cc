// saquery, perfquery and -G beside the stock tools, with OpenSM answering.

#include <csignal>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/interop/ibsim.h"

namespace madrigal::testing_support {
namespace {

// Packets that the tools themselves send move these between two runs.
std::string WithoutTrafficCounts(const std::string& text) {
  std::string kept;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.find("Data:") != std::string::npos || line.find("Pkts:") != std::string::npos) {
      line.erase(line.find_last_not_of("0123456789") + 1);
    }
    kept += line + "\n";
  }
  return kept;
}

class WithOpenSm : public testing::Test {
 protected:
  WithOpenSm() { ibsim.StartOpenSm({"-Q"}); }

  void ExpectSameSuccess(const std::string& tool, const std::string& arguments) const {
    Finished stock = ibsim.Stock(tool, arguments);
    Finished ours = ibsim.Ours(tool, arguments);
    if (tool == "perfquery") {
      for (Finished* run : {&stock, &ours}) run->out = WithoutTrafficCounts(run->out);
    }
    EXPECT_EQ(stock.status, 0) << tool << " " << arguments;
    EXPECT_TRUE(SameOutcome(ours, stock)) << tool << " " << arguments;
  }

  Ibsim ibsim;
};

TEST_F(WithOpenSm, SingleRecordQueriesPrintWhatStockPrints) {
  for (const char* arguments : {"-c",
                                "CPI",
                                "NR 1",
                                "NR 2",
                                "NR 3",
                                "NR 5",
                                "NR 99",
                                "PIR 1/1",
                                "PIR 2/0",
                                "PIR 2/5",
                                "SL2VL 2/1/2",
                                "--smkey 1 PKTR 4/1/0",
                                "VLAR 2/1/1",
                                "LR 2/5",
                                "LR 4/1 2/2",
                                "LFTR 2/0",
                                "GIR 4/0",
                                "SWIR 2",
                                "SWIR 3",
                                "SR",
                                "IIR",
                                "-g",
                                "MCMR",
                                "--src-to-dst 1:5",
                                "-p --slid 1 --dlid 4",
                                "PR --slid 4 --dlid 3",
                                "--sgid-to-dgid fe80::2:c903:0:101-fe80::2:c903:0:401",
                                "-O 1",
                                "-U 0x0002c90300000101"}) {
    ExpectSameSuccess("saquery", arguments);
  }
}

TEST_F(WithOpenSm, ATableThatIbsimCutsOffIsReportedAsSuch) {
  const Finished nodes = ibsim.Ours("saquery", "-N");
  EXPECT_EQ(nodes.status, 255);
  EXPECT_TRUE(Contains(nodes.err, "truncated"));
}

TEST_F(WithOpenSm, PerfqueryPrintsWhatStockPrints) {
  ibsim.Console(R"(PerformanceSet "edge"[2] PortCounters.SymbolErrorCounter=77)");
  EXPECT_TRUE(Contains(ibsim.Ours("perfquery", "2 2").out, "..77\n"));
  for (const char* arguments : {"",
                                "2 2",
                                "4 1",
                                "5 2",
                                "-x 2 1",
                                "-x 4 1",
                                "-a 2",
                                "-a -x 2",
                                "-l 3",
                                "2 1,2",
                                "2 1-3",
                                "2 255",
                                "-D 2 1",
                                "-E 2 1",
                                "--oprcvcounters 2 1",
                                "--flowctlcounters 2 1",
                                "--vloppackets 2 1",
                                "--vlopdata 2 1",
                                "--vlxmitflowctlerrors 2 1",
                                "--vlxmitcounters 2 1",
                                "-r 2 1",
                                "-R 2 1",
                                "-G 0x0002c90300000401 1"}) {
    ExpectSameSuccess("perfquery", arguments);
  }
  EXPECT_EQ(ibsim.Ours("perfquery", "-R 2 2").status, 0);
  EXPECT_FALSE(Contains(WithoutTrafficCounts(ibsim.Stock("perfquery", "2 2").out), "..77\n"));
}

TEST_F(WithOpenSm, AGuidIsResolvedAsStockResolvesIt) {
  ExpectSameSuccess("smpquery", "-G ni 0x0002c90300000402");
  ExpectSameSuccess("smpquery", "-G pi 0x0002c90200000200 5");
  EXPECT_TRUE(
      SameOutcome(ibsim.Ours("smpquery", "-G ni 0x99"), ibsim.Stock("smpquery", "-G ni 0x99")));
}

TEST_F(WithOpenSm, EventsFollowALinkThatGoesDown) {
  Process events(ibsim.Attached({DataPath("tools/madrigal"), "events", "--interval", "100"}));
  ASSERT_TRUE(WaitFor([&] {
    return events.OutputSoFar().find("port_active") != std::string::npos;
  })) << events.Stop(SIGKILL).err;
  ibsim.Console(R"(Unlink "manager"[1])");
  EXPECT_TRUE(WaitFor([&] { return events.OutputSoFar().find("port_down") != std::string::npos; }));
}

}  // namespace
}  // namespace madrigal::testing_support
