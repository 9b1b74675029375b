// Subnets that OpenSM brings up: through our daemon, with an LMC, and with an M_Key.

#include "madrigal/test/kernel/wire/cold_rig.h"

namespace madrigal::testing_support {
namespace {

class WithOpenSm : public testing::Test {
 protected:
  std::string Lid(const std::string& node, int path_bits = 0) const {
    return std::to_string(rig.LidOf(node) + path_bits);
  }
  bool HasManager(const std::string& node) const {
    return (rig.PortOf(node).capability_mask & PortInfo::kIsSm) != 0;
  }

  const ColdRig rig;
};

using SlowWithOpenSm = WithOpenSm;

TEST_F(SlowWithOpenSm, BeforeItRunsTheToolsAgreeAndDoctorAsksForIt) {
  for (const char* words : {"ibstat wire0", "smpquery -C wire0 -D portinfo 0",
                            "ibnetdiscover -C wire0", "iblinkinfo -C wire0"})
    EXPECT_TRUE(Agree(words));
  EXPECT_TRUE(BothFail("saquery -C wire0 -t 100 -N"));
  const Finished doctor = RunToEnd(Ours("doctor -C wire0"));
  EXPECT_EQ(doctor.status, 1);
  EXPECT_TRUE(Contains(doctor.out, "PROBLEM (no_subnet_manager)"));
}

TEST_F(WithOpenSm, ItBringsAColdFabricUpThroughTheDaemon) {
  ASSERT_EQ(ReadPortFile("wire0", "state"), "2: INIT");
  const DaemonProcess daemon("--fabric rdma");
  const KernelOpenSm manager(UnderExec("--fabric " + daemon.fabric(), "opensm"));
  EXPECT_EQ(ReadPortFile("wire0", "state"), "4: ACTIVE");
  EXPECT_TRUE(HasManager(ColdRig::kHost));
  EXPECT_TRUE(Prints(Ours("check -C wire1"), "14 nodes, 16 cables: no fault found"));
  // From afar a table crosses the fabric, and on the manager's own port it turns round.
  EXPECT_TRUE(Agree("saquery -C wire1 -p"));
  EXPECT_TRUE(AgreeThrough(daemon, "saquery -C wire0 -N"));
}

TEST_F(SlowWithOpenSm, ThroughTheDaemonItHearsTrapsAndTheStockToolsAgree) {
  const DaemonProcess daemon("--fabric rdma");
  const KernelOpenSm manager(UnderExec("--fabric " + daemon.fabric(), "opensm"));
  for (const std::string& words : CommandLine{
           "ibstat wire0", "saquery -C wire0 -p", "saquery -C wire0 -g", "iblinkinfo -C wire0",
           "smpquery -C wire0 -D portinfo 0", "ibroute -C wire0 -D 0,1"})
    EXPECT_TRUE(AgreeThrough(daemon, words));
  ASSERT_OK(rig.simulation().SetLinkUp("node00004", 1, false));
  EXPECT_TRUE(WaitFor([&] {
    return CountOf(RunToEnd(Stock("saquery -C wire1 -N")).out, "NodeRecord dump") == 13;
  }));
}

TEST_F(WithOpenSm, TheLibraryHoldsTheRoleAsItDoes) {
  const Port port = Must(Must(Fabric::Open("rdma")).OpenPort({.ca_name = "wire0"}));
  SubnetManagerRole role = Must(port.TakeManagerRole());
  EXPECT_TRUE(WaitFor([&] { return HasManager(ColdRig::kHost); }));
  EXPECT_ERROR(port.TakeManagerRole(), kAlreadyExists);
  role = {};
  EXPECT_TRUE(WaitFor([&] { return !HasManager(ColdRig::kHost); }));
}

TEST_F(WithOpenSm, UnderExecItRunsOnTheAdapterThatWasNamed) {
  const KernelOpenSm manager(UnderExec("-C wire1", "opensm"));
  EXPECT_TRUE(HasManager(ColdRig::kManagerHost));
  EXPECT_FALSE(HasManager(ColdRig::kHost));
}

TEST_F(SlowWithOpenSm, APortAnswersOnEveryLidOfItsLmc) {
  const KernelOpenSm manager(rig.OpenSmOnWire1(), "lmc 2\n");
  ASSERT_EQ(ReadPortFile("wire0", "lid_mask_count"), "2");
  const std::string own = Lid(ColdRig::kHost, 3);
  const std::string far = Lid(ColdRig::kManagerHost, 1);
  for (const std::string& words :
       CommandLine{"smpquery -C wire0 nodedesc " + own, "smpquery -C wire0 portinfo " + far,
                   "perfquery -C wire0 " + far, "saquery -C wire0 -p", "ibnetdiscover -C wire0",
                   fmt::format("ibtracert -C wire0 {} {}", own, far)})
    EXPECT_TRUE(Agree(words));
  EXPECT_TRUE(Prints(Ours("check -C wire0"), "14 nodes, 16 cables: no fault found"));

  const DaemonProcess daemon("--fabric rdma");
  EXPECT_TRUE(WaitFor([&] { return Prints(Stock("ibping -C wire1 -c 1 " + own), "1 received"); }));
}

TEST_F(SlowWithOpenSm, DoctorAsksForTheMKeyAndNotForAManager) {
  const KernelOpenSm manager(rig.OpenSmOnWire1(),
                             "m_key 0x1234\nm_key_protection_level 2\nm_key_lease_period 0\n");
  for (const std::string route : {"-D nodeinfo 0", "-D switchinfo 0,1"}) {
    EXPECT_TRUE(BothFail("smpquery -C wire0 -t 200 " + route));
    EXPECT_TRUE(Agree("smpquery -C wire0 -y 0x1234 " + route));
  }
  EXPECT_TRUE(Prints(Ours("doctor -C wire0 -y 0x1234"),
                     "the subnet manager at LID " + Lid(ColdRig::kManagerHost) + " answers"));
  const std::string without_key = OutputOf(Ours("doctor -C wire0 -t 1000"));
  EXPECT_TRUE(Contains(without_key, "wants an M_Key (-y)"));
  EXPECT_FALSE(Contains(without_key, "Start a subnet manager"));
}

}  // namespace
}  // namespace madrigal::testing_support
