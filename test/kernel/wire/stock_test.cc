// Our commands beside the stock tools, on an adapter of a managed subnet.

#include "madrigal/test/kernel/wire/programs.h"
#include "madrigal/test/kernel/wire/rig.h"

namespace madrigal::testing_support {
namespace {

// The adapter has LID 3, its leaf LID 2, and the farthest host LID 14.
class StockTools : public testing::Test {
 protected:
  StockTools() { rig.Plug("wire0", "node00001"); }

  void PlantErrors() const {
    EXPECT_OK(
        rig.simulation().AddToCounter("leaf0000", 1, PortCountersExtended::kSymbolErrors, 77));
  }

  Rig rig;
};

using SlowStockTools = StockTools;

TEST_F(StockTools, AgreeOnEachKindOfRoute) {
  for (const std::string route :
       {"-D portinfo 0", "-D switchinfo 0,1", "-D nodedesc 0,1,3,2", "portinfo 14", "nodedesc 3",
        "-G nodedesc 0x0002c9030010000f", "-c nodedesc 2 0,3"})
    EXPECT_TRUE(Agree("smpquery " + route));
}

TEST_F(StockTools, AgreeOnTheAdapterTheAdministratorAndTheCounters) {
  PlantErrors();
  for (const char* words : {"ibstat", "saquery -N", "saquery --src-to-dst 3:14", "perfquery"})
    EXPECT_TRUE(Agree(words));
  EXPECT_TRUE(Prints(Ours("perfquery 2 1"), "SymbolErrorCounter:..............77\n"));
}

TEST_F(StockTools, AgreeOnTheWholeSubnet) {
  PlantErrors();
  for (const char* words : {"ibnetdiscover", "iblinkinfo", "ibtracert 3 14"})
    EXPECT_TRUE(Agree(words));
  EXPECT_TRUE(Agree("ibqueryerrors", 1));
}

TEST_F(StockTools, FailAlike) {
  // An attribute that the node lacks, a first hop that the kernel refuses, and a LID of nobody's.
  for (const std::string route : {"-D switchinfo 0", "-D nodedesc 0,2", "-t 100 nodedesc 99"})
    EXPECT_TRUE(BothFail("smpquery " + route));
}

TEST_F(SlowStockTools, AgreeOnMoreQueries) {
  PlantErrors();
  for (const std::string route : {"-D nodeinfo 0", "-D pkeys 0", "-c nodedesc 2 0"})
    EXPECT_TRUE(Agree("smpquery " + route));
  for (const std::string route : {"-t 100 -c nodedesc 3 0", "-t 100 -c nodedesc 3 0,1",
                                  "-t 100 -D nodedesc 0,1,1,1", "-t 100 -D nodedesc 0,1,9"})
    EXPECT_TRUE(BothFail("smpquery " + route));
  for (const std::string query : {"-p", "-s", "-c", "LR", "PIR", "-g", "NR 99"})
    EXPECT_TRUE(Agree("saquery " + query));
  for (const std::string port : {"2 1", "-x 2 1", "-a 2", "-G 0x0002c9030010000f"})
    EXPECT_TRUE(Agree("perfquery " + port));
}

TEST_F(SlowStockTools, AgreeWhileTheCableIsOut) {
  ASSERT_OK(rig.simulation().SetLinkUp("node00001", 1, false));
  for (const char* words : {"ibstat", "smpquery -D portinfo 0", "ibnetdiscover"})
    EXPECT_TRUE(Agree(words));
  for (const char* words : {"smpquery -t 100 -D nodeinfo 0,1", "saquery -t 100 -N"})
    EXPECT_TRUE(BothFail(words));
  EXPECT_TRUE(FailsWith(Ours("doctor"), "no port is ready"));
}

TEST_F(SlowStockTools, TheStepsForRealHardwareFindNothingAmiss) {
  EXPECT_TRUE(Prints(Ours("doctor"), "wire0 port 1: ok"));
  OutputOf(Stock("ibnetdiscover stock.topo"));
  OutputOf(Ours("ibnetdiscover ours.topo"));
  EXPECT_TRUE(Prints(Ours("diff stock.topo ours.topo"), "no difference"));
  EXPECT_TRUE(Prints(Ours("check"), "14 nodes, 16 cables: no fault found"));
}

// Returns the recorded run.
Finished ExpectToRunAgainAlike(const std::string& words) {
  Finished live = RunToEnd(Ours(words + " --trace run.trace"));
  const Finished again = RunToEnd(Ours(words + " --fabric replay:run.trace"));
  EXPECT_EQ(again.status, live.status) << words << again.err;
  EXPECT_EQ(SteadyLines(again.out), SteadyLines(live.out)) << words;
  return live;
}

TEST_F(StockTools, ACommandThatWasRecordedRunsAgainAlike) {
  PlantErrors();
  for (const std::string words :
       {"ibnetdiscover", "check --interval 0.01", "saquery -N", "smpquery -t 100 nodedesc 99"}) {
    const Finished live = ExpectToRunAgainAlike(words);
    EXPECT_EQ(live.out.empty(), words.starts_with("smpquery")) << words << live.err;
  }
}

TEST_F(SlowStockTools, EveryOtherCommandThatWasRecordedRunsAgainAlike) {
  PlantErrors();
  for (const std::string words :
       {"ibstat", "doctor", "iblinkinfo", "ibqueryerrors", "ibtracert 3 14", "perfquery",
        "perfquery -x -G 0x0002c9030010000f", "saquery -p", "smpquery -D portinfo 0",
        "smpquery -c nodedesc 2 0,3", "smpquery -D nodedesc 0,2", "ibnetdiscover -o 1",
        "graph --slurm"}) {
    ExpectToRunAgainAlike(words);
  }
}

}  // namespace
}  // namespace madrigal::testing_support
