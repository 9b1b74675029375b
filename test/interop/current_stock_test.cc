// infiniband-diags of rdma-core 65, whose RPATH leads to the real libibumad.

#include <filesystem>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/interop/ibsim.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {
namespace {

namespace fs = std::filesystem;

CommandLine CurrentTool(const std::string& words) {
  CommandLine command = SplitWords(words);
  command[0] = PeerPath("rdma-core-65/sbin/" + command[0]);
  return command;
}

class CurrentStock : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists(PeerPath("") + "rdma-core-65/complete")) GTEST_SKIP() << "needs micromamba";
  }

  static Finished OnDemo(const std::string& words,
                         const std::string& madrigal = DataPath("tools/madrigal")) {
    return RunToEnd(CommandLine{madrigal, "exec", "--fabric", "demo", "--"} + CurrentTool(words));
  }
};

TEST_F(CurrentStock, AnswersFromTheEmbeddedFabricDespiteItsRpath) {
  EXPECT_TRUE(Contains(OutputOf(CommandLine{"objdump", "-p"} + CurrentTool("smpquery")), " RPATH"));
  for (const auto& [words, answer] : {std::pair("smpquery -D nodedesc 0,1", "leaf0000\n"),
                                      {"ibnetdiscover", "\"node00007 mlx5_0\""},
                                      {"saquery -N", "node00007 mlx5_0\n"},
                                      {"perfquery 2 1", "Lid 2 port 1"},
                                      {"ibstat", "CA 'sim0'"}}) {
    const Finished run = OnDemo(words);
    EXPECT_EQ(run.status, 0) << words << run.err;
    EXPECT_TRUE(Contains(run.out, answer)) << words;
  }
}

TEST_F(CurrentStock, AlsoWhenMadrigalIsInAFolderWhoseNameTheLoaderWouldSplit) {
  const fs::path folder = NewFolder() + "/my tools:$LIB";
  fs::create_directories(folder);
  fs::copy_file(DataPath("tools/madrigal"), folder / "madrigal");
  fs::copy(DataPath("tools/dropin"), folder / "dropin", fs::copy_options::recursive);
  EXPECT_TRUE(Contains(OnDemo("smpquery -D nodedesc 0,1", folder / "madrigal").out, "leaf0000\n"));
}

// Perl's DynaLoader is dlopen().
TEST(Exec, AProgramThatLoadsTheLibraryByEitherNameGetsTheReplacement) {
  for (const char* name : {"libibumad.so", "libibumad.so.3"}) {
    const std::string maps = OutputOf(
        {DataPath("tools/madrigal"), "exec", "--fabric", "demo", "--", "env", "-u",
         "LD_LIBRARY_PATH", "perl", "-MDynaLoader", "-e",
         R"(DynaLoader::dl_find_symbol(DynaLoader::dl_load_file($ARGV[0]), "umad_init") or die;
            open MAPS, "/proc/self/maps"; print <MAPS>)",
         name});
    EXPECT_EQ(CountOf(maps, "libibumad"), CountOf(maps, "dropin/umad/libibumad")) << maps;
    EXPECT_FALSE(Contains(maps, "libstdc++"));
  }
}

TEST_F(CurrentStock, PrintsWhatOursDoWhenTheyFollowItsVersion) {
  const DaemonProcess daemon("--fabric demo");
  // With verbs the stock ibstat adds an "Effective speed" line, which ours lacks.
  const auto stock = [&](const char* words) {
    return RunToEnd(daemon.Ours("exec --no-verbs --") + CurrentTool(words));
  };
  for (const char* words :
       {"ibstat", "smpquery portinfo 2 1", "smpquery -D portinfo 0", "smpquery nodeinfo 2",
        "smpquery switchinfo 2", "saquery -N", "saquery PIR 3", "saquery --src-to-dst 1:14",
        "saquery -Y 0 NR 3", "perfquery -x 2 2", "perfquery -Y 0 2 2", "ibtracert 1 14"}) {
    const Finished ours = RunToEnd(CommandLine{"MADRIGAL_STOCK_VERSION=65"} + daemon.Ours(words));
    EXPECT_EQ(ours.status, 0) << words;
    EXPECT_TRUE(SameOutcome(ours, stock(words))) << words;
  }
  const std::string newer = stock("smpquery portinfo 2 1").out;
  EXPECT_EQ(OutputOf(daemon.Ours("smpquery --stock-version 49 portinfo 2 1")), newer);
  EXPECT_NE(OutputOf(daemon.Ours("smpquery portinfo 2 1")), newer);
}

}  // namespace
}  // namespace madrigal::testing_support
