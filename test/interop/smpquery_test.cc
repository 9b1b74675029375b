#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/smi/m_keys.h"
#include "madrigal/test/interop/ibsim.h"

namespace madrigal::testing_support {
namespace {

class OnIbsim : public testing::Test {
 protected:
  OnIbsim() { ibsim.StartOpenSm({"-Q"}); }

  // Returns whether both succeeded.
  bool ExpectSame(const std::string& arguments, const std::string& tool = "smpquery") {
    const Finished stock = ibsim.Stock(tool, arguments);
    EXPECT_TRUE(SameOutcome(ibsim.Ours(tool, arguments), stock)) << tool << " " << arguments;
    return stock.status == 0;
  }

  Ibsim ibsim;
};

TEST_F(OnIbsim, EveryOperationPrintsWhatStockPrintsOnSwitchesAndHostsByLidAndRoute) {
  int successes = 0;
  for (const std::string address : {"1", "2", "3", "5", "-D 0", "-D 0,1", "-D 0,1,5", "-D 0,1,2"}) {
    for (const std::string operation : {"NodeInfo ", "NodeDesc ", "SwitchInfo ", "GUIDInfo "}) {
      successes += ExpectSame(operation + address);
    }
    for (const std::string operation : {"PortInfo ", "PortInfoExtended ", "PKeyTable ",
                                        "SL2VLTable ", "VLArbitration ", "MlnxExtPortInfo "}) {
      for (const char* port : {"", " 1", " 3"}) successes += ExpectSame(operation + address + port);
    }
  }
  // Of the 176, both refuse PortInfoExtended, which ibsim lacks, and a host's SwitchInfo and
  // port 3.
  EXPECT_EQ(successes, 176 - 24 - 4 - 20);
}

TEST_F(OnIbsim, AliasesAndOptionsAreSpelledAsInStock) {
  const std::string map = WriteTestFile("names", "# racks\n0x0002c90200000200 \"rack 4, top\"\n");
  const std::string config =
      WriteTestFile("ibdiag.conf", "# defaults\nCA=ibsim0\nPort=1\nm_key=0x5\n");
  for (const std::string& arguments :
       std::vector<std::string>{"ni 2",
                                "ND 0x3",
                                "pI 02 5",
                                "si 2",
                                "pkeys 2 0x2",
                                "sl2vl 2 2",
                                "vlarb 2 2",
                                "gi 4",
                                "mepi 2 2",
                                "-K pi 4",
                                "-x pi 2 1",
                                "-Dt 500 ni 0,1,",
                                "--Direct --Lid ni 2",
                                "ni 0,1 --Dir",
                                "-D ni 7,1",
                                "-C ibsim0 -P 1 -y 0x1 -e -v -s 1 ni 2",
                                "ni 2abc",
                                "ni 2 9 9",
                                "-z " + config + " ni 2",
                                "--node-name-map " + map + " nd 2",
                                "--node-name-map=" + map + " nd 4",
                                "--node-name-map /none nd 2"}) {
    EXPECT_TRUE(ExpectSame(arguments)) << arguments;
  }
}

TEST_F(OnIbsim, FailsWhereStockFailsAndSaysWhy) {
  const std::pair<const char*, const char*> cases[] = {
      {"ni 99", "'edge' (0x0002c90200000200) has no route to LID 99"},
      {"-D ni 0,1,7", "by port 7, which is down"},
      {"-D ni 0,1,9", "its ports are 1 to 8"},
      {"-D ni 0,1,2,2", "'store mlx4_0' (0x0002c90300000400), which is not a switch"},
      {"-D ni 0,2", "this is port 1 of ibsim0"},
      {"pi 2 9", "has no port 9: its last is 8"},
      {"pkeys 4 3", "has no port 3"},
      {"si 4", "not a switch"},
      {"pie 2", "capability masks"},
      {"ni 0", "a directed route needs -D"},
      {"ni 49152", "not a LID"},
      {"frob 2", "use one of NodeInfo"},
      {"ni", "--help"},
      {"-Q ni 2", "'-Q' is unknown"},
      {"-t 0 ni 2", "above 0"},
      {"-C mlx9 ni 2", "there is ibsim0"},
      {"-P 2 ni 2", "port 2"},
      {"-t 50 -c ni 2 0,5",
       "does answer NodeInfo by plain directed route"},  // ibsim drops combined routes.
  };
  for (const auto& [arguments, cause] : cases) {
    EXPECT_FALSE(ExpectSame(arguments)) << arguments;
    EXPECT_TRUE(Contains(ibsim.Ours("smpquery", arguments).err, cause));
  }
}

TEST_F(OnIbsim, IbstatPrintsWhatStockPrints) {
  for (const char* arguments : {"", "-l", "-s", "-p", "ibsim0", "ibsim0 1", "-s ibsim0 1"})
    EXPECT_TRUE(ExpectSame(arguments, "ibstat"));
  for (const char* arguments : {"mlx9", "ibsim0 2"}) EXPECT_FALSE(ExpectSame(arguments, "ibstat"));
}

TEST_F(OnIbsim, ThousandsOfRequestsAtOnceDoNotDeadlockIt) {
  const Finished burst = RunToEnd(ibsim.Attached({DataPath("test/interop/burst")}));
  EXPECT_EQ(burst.out, "5000 right answers\n") << burst.err;
  EXPECT_EQ(burst.status, 0);
}

TEST_F(OnIbsim, DoctorSeesTheManagerAndThenItsAbsence) {
  const Finished healthy = ibsim.Ours("doctor", "");
  EXPECT_EQ(healthy.status, 0);
  EXPECT_TRUE(Contains(healthy.out, "the subnet manager at LID 1 answers"));
  ibsim.StopOpenSm();
  const Finished orphaned = ibsim.Ours("doctor", "");
  EXPECT_EQ(orphaned.status, 1);
  EXPECT_TRUE(Contains(orphaned.out, "PROBLEM (no_subnet_manager)"));
}

TEST(OpenSmCache, LeadsFromLidsAndRoutesToEachPortsKey) {
  Ibsim ibsim;
  ibsim.StartOpenSm();
  const std::string folder = ibsim.opensm_folder();
  ASSERT_TRUE(WaitFor([&] { return !ReadWholeFile(folder + "/guid2mkey").empty(); }));
  ibsim.StopOpenSm();
  ASSERT_OK(MKeys::Load(folder + "/guid2mkey"));
  // OpenSM gives every port one key, which would not show that the right port is found.
  std::ofstream(folder + "/guid2mkey", std::ios::app)
      << "0x0002c90300000402 0x42\n0x0002c90200000300 0x43\n";
  const MKeys keys = Must(MKeys::Load(folder + "/guid2mkey"));
  const Guid local{0x0002'C903'0000'0101};
  EXPECT_EQ(keys.KeyFor(Lid{5}, local), 0x42U);
  EXPECT_EQ(keys.KeyFor(Route::Directed({1, 5, 4}), local), 0x42U);
  EXPECT_EQ(keys.KeyFor(Route::Directed({1, 5}), local), 0x43U);
  EXPECT_EQ(keys.KeyFor(Lid{4}, local), 0U);
}

}  // namespace
}  // namespace madrigal::testing_support
