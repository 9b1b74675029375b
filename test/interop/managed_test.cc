// Our commands and daemon on subnets that OpenSM has locked, partitioned or routed its own way.

#include <csignal>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/interop/opensm.h"

namespace madrigal::testing_support {
namespace {

class UnderOpenSm : public testing::Test {
 protected:
  explicit UnderOpenSm(const std::string& fabric = "demo")
      : daemon("--sm none --fabric " + fabric) {}

  void Start(const std::string& options, const std::string& settings = "") {
    opensm.emplace(daemon, options, "", settings);
    ASSERT_TRUE(opensm->AwaitLog("SUBNET UP")) << opensm->Log();
  }
  Finished OnAHost(const std::string& arguments) const {
    return RunToEnd(daemon.Ours("--from node00001 " + arguments));
  }

  const DaemonProcess daemon;
  std::optional<OpenSm> opensm;
};

TEST_F(UnderOpenSm, AnMKeyIsNotTakenForAMissingManager) {
  Start("", "m_key 0x5ec2e7\nm_key_protection_level 2\n");
  const Finished doctor = OnAHost("doctor -t 200");
  EXPECT_EQ(doctor.status, 0) << doctor.out;
  EXPECT_TRUE(Contains(doctor.out, "M_Key"));
  EXPECT_TRUE(Contains(OnAHost("doctor -y 0x5ec2e7").out, "the subnet manager at LID 1 answers"));
  const Finished check = OnAHost("check -t 50 --interval 0.01");
  EXPECT_TRUE(Contains(check.out + check.err, "M_Key"));
  EXPECT_FALSE(Contains(doctor.out + check.out + check.err, "opensm"));
  EXPECT_EQ(OnAHost("check -y 0x5ec2e7 --interval 0.01").status, 0);
}

TEST_F(UnderOpenSm, ALimitedMemberReachesSwitchesAndItselfButNoOtherLimitedMember) {
  Start("-P " + WriteTestFile("partitions",
                              "Default=0x7fff : ALL=limited, ALL_SWITCHES=full, SELF=full;\n"
                              "Storage=0x0001 : ALL_CAS=full;\n"));
  const std::string other = "-t 100 -G 0x0002c9030010000f";
  for (const char* words : {"saquery -N", "perfquery 2 1", "perfquery"})
    EXPECT_EQ(OnAHost(words).status, 0) << words;
  EXPECT_EQ(RunToEnd(daemon.Stock("perfquery 2 1", "node00001")).status, 0);
  EXPECT_NE(OnAHost("perfquery " + other).status, 0);
  EXPECT_EQ(OnAHost("perfquery -Y 1 " + other).status, 0);
  EXPECT_TRUE(Contains(OnAHost("perfquery -Y 2 " + other).err, "no key at index 2"));
  const Finished check = OnAHost("check -t 100 --interval 0.01");
  EXPECT_TRUE(Contains(check.out, "only full members answer: counters in 6 places"));
  EXPECT_FALSE(Contains(check.out, "no_answer")) << check.out;
  EXPECT_TRUE(Contains(OnAHost("ibqueryerrors -t 100").err, "limited member"));
}

TEST_F(UnderOpenSm, AMembershipThatAnotherProgramMadeOutlivesOurs) {
  Start("");
  const auto member_count = [&] {
    return CountOf(OutputOf(daemon.Ours("saquery --smkey 1 MCMR")), "fe80::2:c903:10:3\n");
  };
  // Through the rdma provider, each run has a session of its own with the SA.
  const std::string config =
      WriteTestFile("join.toml", "[[join]]\nmgid = 'ff12:401b:ffff::ffff:ffff'\n");
  const auto start = [&] {
    auto joiner = std::make_unique<DaemonProcess>("--fabric rdma --config " + config,
                                                  daemon.Ours("exec --from node00001 --"));
    EXPECT_TRUE(joiner->AwaitLog(": registered"));
    return joiner;
  };
  const auto first = start();
  EXPECT_EQ(start()->process().Stop(SIGTERM).status, 0);
  EXPECT_EQ(member_count(), 1U);
  EXPECT_EQ(first->process().Stop(SIGTERM).status, 0);
  EXPECT_TRUE(WaitFor([&] { return member_count() == 0; }));
  EXPECT_FALSE(Contains(opensm->Log(), "ERR")) << opensm->Log();
}

class WithAHostOnASpine : public UnderOpenSm {
 protected:
  WithAHostOnASpine()
      : UnderOpenSm("sim:" + WriteTestFile("spine-host", R"(Ca 1 "a"
[1] "leaf0"[1]
Switch 4 "leaf0"
[2] "spine0"[1]
[3] "spine1"[1]
Switch 4 "leaf1"
[1] "b"[1]
[2] "spine0"[2]
[3] "spine1"[2]
switchguid=0x100
Switch 4 "spine0"
[3] "storage"[1]
switchguid=0x200
Switch 4 "spine1"
Ca 1 "b"
Ca 1 "storage"
)")) {}
};

TEST_F(WithAHostOnASpine, UpDownRoutingHasNoHole) {
  Start("-R updn -a " + WriteTestFile("roots", "0x100\n0x200\n"));
  ASSERT_TRUE(Contains(opensm->Log(), "updn tables configured"));
  ASSERT_FALSE(Contains(OutputOf(daemon.Stock("ibroute -G 0x100")), "spine1"));
  const Finished check = RunToEnd(daemon.Ours("check --interval 0.01"));
  EXPECT_TRUE(check.out.starts_with("7 nodes, 7 cables: no fault found\n")) << check.out;
}

TEST(TwoPorts, OpenSmRunsOnThePortThatExecNames) {
  const DaemonProcess daemon("--sm none --fabric sim:" + WriteTestFile("dual", R"(Ca 2 "host"
[1](11) "a"[1]
[2](12) "b"[1]
Switch 2 "a"
Switch 2 "b"
)"));
  const std::string folder = NewFolder();
  OutputOf(CommandLine{"OSM_CACHE_DIR=" + folder, "OSM_TMP_DIR=" + folder,
                       "LD_LIBRARY_PATH=" + PeerPath("libraries")} +
           daemon.Ours("exec -P 2 --") +
           CommandLine{PeerPath("usr/sbin/opensm"), "--once", "-f", folder + "/log"});
  EXPECT_TRUE(Contains(OutputOf(daemon.Ours("ibstat sim0 1")), "State: Initializing"));
  EXPECT_TRUE(Contains(OutputOf(daemon.Ours("ibstat sim0 2")), "State: Active"));
}

TEST(MlxEpi, FalseKeepsTheMellanoxAttributeOffTheWire) {
  const std::string discover =
      "ibnetdiscover --fabric sim:" + WriteTestFile("fdr10", R"(devid=0xc738
Switch 2 "sw"
[1] "a"[1] # "a" lid 0 4xFDR10
devid=0x1003
Ca 1 "a"
)");
  const CommandLine command = CommandLine{DataPath("tools/madrigal")} + SplitWords(discover);
  EXPECT_TRUE(Contains(OutputOf(command), "4xFDR10"));
  const std::string without =
      OutputOf(command + CommandLine{"-z", WriteTestFile("ibdiag.conf", "MLX_EPI=false\n")});
  EXPECT_EQ(CountOf(without, "4xQDR"), 2U);
}

}  // namespace
}  // namespace madrigal::testing_support
