// Devices other than a plain adapter: a virtual function, a pair that shares a port, and a switch.

#include <ranges>
#include <set>

#include "madrigal/test/kernel/wire/programs.h"
#include "madrigal/test/kernel/wire/rig.h"

namespace madrigal::testing_support {
namespace {

// It has LID 3, and its leaf LID 2.
class VirtualFunction : public testing::Test {
 protected:
  VirtualFunction() {
    rig.Plug("vf0", "node00001", {.has_qp0 = false, .needs_grh = true});
    EXPECT_OK(
        rig.simulation().AddToCounter("leaf0000", 1, PortCountersExtended::kSymbolErrors, 77));
  }

  Rig rig;
};

TEST_F(VirtualFunction, TheAdministratorAndCountersAreAskedWithAGrh) {
  EXPECT_EQ(CountOf(OutputOf(Ours("saquery -N")), "NodeRecord dump"), 14U);
  EXPECT_TRUE(Prints(Ours("perfquery"), "# Port counters: Lid 3 port 1"));
  EXPECT_TRUE(Prints(Ours("perfquery 2 1"), "SymbolErrorCounter:..............77\n"));
  EXPECT_TRUE(Prints(Ours("perfquery -x -G 0x0002c9030010000f"), "Lid 14"));
  OutputOf(Ours("perfquery -R 2 1"));
  EXPECT_TRUE(Prints(Ours("perfquery -a 2"), "SymbolErrorCounter:..............0\n"));
  const auto sent = rig.Sent("vf0", ManagementClass::kPerformance);
  ASSERT_FALSE(sent.empty());
  EXPECT_EQ(sent.back().destination_gid, rig.PortOf("leaf0000").gid());
}

TEST_F(VirtualFunction, TheMissingQp0IsNamedAndNoManagerIsBlamed) {
  const std::string report = OutputOf(Ours("doctor"));
  EXPECT_TRUE(Contains(report, "(no_qp0)"));
  EXPECT_FALSE(Contains(report, "Start a subnet manager"));
  for (const char* words : {"smpquery -D nodeinfo 0", "ibqueryerrors", "check"})
    EXPECT_TRUE(FailsWith(Ours(words), "has no QP0"));
}

TEST_F(VirtualFunction, SmpsGoByAWholeAdapterThoughItsNameComesLater) {
  rig.Plug("wire0", "node00002");
  EXPECT_TRUE(Prints(Ours("smpquery -D nodedesc 0"), "node00002"));
  EXPECT_TRUE(Prints(Ours("check"), "14 nodes, 16 cables"));
  EXPECT_TRUE(Prints(Ours("perfquery"), "Lid 3 port 1"));
}

TEST_F(VirtualFunction, TheDaemonsMetricsGoByAWholeAdapterToo) {
  rig.Plug("wire0", "node00002");
  const DaemonProcess daemon("--fabric rdma --metrics 0");
  EXPECT_TRUE(WaitFor([&] { return !rig.Sent("wire0", ManagementClass::kPerformance).empty(); }));
}

TEST(Watching, TopSeesALoadAndTheMonitorHearsFromTheKernelThatItsPortIsDown) {
  Rig rig;
  rig.Plug("wire0", "node00002");
  ASSERT_OK(rig.simulation().SetLinkLoad("spine0001", 3, {.percent = 50}));
  EXPECT_TRUE(
      Prints(Ours("top -n 1 --interval 0.1 -t 5000"), "spine0001 port 3 -> leaf0002 port 4"));
  // With these intervals, only the kernel's event can tell it.
  const DaemonProcess daemon(
      "--fabric rdma --monitor --counter-interval 3600 --topology-interval 3600");
  OutputOf(daemon.Ours("events --traps -n 1"));
  ASSERT_OK(rig.simulation().SetLinkUp("node00002", 1, false));
  EXPECT_TRUE(daemon.AwaitLog("the monitor is blind: the local port is down"));
}

// The kernel refuses an SMP on a port that needs a GRH, so the sweep's SMPs go by the twin.
TEST(DevicePair, ASweepOfCountersHasAGrhIfTheDeviceWithQp1NeedsOne) {
  Rig rig;
  rig.Plug("mlx5_0", "node00001", {.has_qp0 = false, .needs_grh = true});
  rig.Plug("smi0", "node00001", {.has_qp1 = false, .has_verbs = false});
  EXPECT_TRUE(Prints(Ours("check --interval 0.01 -C mlx5_0"), "16 cables: no fault found"));
  std::set<Guid> asked;
  for (const auto& request : rig.Sent("mlx5_0", ManagementClass::kPerformance))
    asked.insert(request.destination_gid.guid);
  EXPECT_EQ(asked.size(), 14U);
}

// As an adapter with several planes appears.
TEST(SlowDevicePair, EitherNameGivesBothQueuePairs) {
  Rig rig;
  rig.Plug("mlx5_0", "node00001", {.has_qp0 = false});
  rig.Plug("smi0", "node00001", {.has_qp1 = false, .has_verbs = false});
  for (const std::string adapter : {"", " -C mlx5_0", " -C smi0"}) {
    EXPECT_TRUE(Prints(Ours("smpquery -D nodedesc 0,1" + adapter), "leaf0000"));
    EXPECT_TRUE(Prints(Ours("saquery -L leaf0000" + adapter), "2\n"));
    EXPECT_TRUE(Prints(Ours("perfquery 2 1" + adapter), "Lid 2 port 1"));
  }
  EXPECT_TRUE(Prints(Ours("doctor"), "mlx5_0 port 1: ok"));
  EXPECT_TRUE(Prints(Ours("check"), "14 nodes, 16 cables: no fault found"));
  EXPECT_TRUE(Prints(UnderExec("", "ibqueryerrors"), "14 nodes checked"));
}

// ib_cm numbers ports from 1, and writes outside its array for a switch's port 0.
class WithoutCm {
 public:
  WithoutCm() {
    for (const std::string& module : modules_ | std::views::reverse)
      OutputOf({PeerPath("guest/busybox"), "rmmod", module});
  }
  ~WithoutCm() {
    for (const std::string& module : modules_)
      OutputOf({PeerPath("guest/busybox"), "insmod", PeerPath("guest/" + module + ".ko")});
  }

 private:
  const std::vector<std::string> modules_{"ib_cm", "rdma_cm", "rdma_ucm", "ib_ipoib"};
};

class SlowSwitchDevice : public testing::Test {
 protected:
  SlowSwitchDevice() { rig.Plug("switch0", "leaf0000"); }

  const WithoutCm without_cm;
  Rig rig;
};

TEST_F(SlowSwitchDevice, TheToolsAgreeOnItsPortZero) {
  for (const char* words : {"ibstat", "smpquery -D switchinfo 0", "smpquery -D portinfo 0 3",
                            "smpquery nodedesc 14", "saquery -N"})
    EXPECT_TRUE(Agree(words));
  EXPECT_TRUE(Prints(Ours("doctor"), "switch0 port 0: ok"));
}

// ib_umad cannot name the port that a switch's directed route leaves by.
TEST_F(SlowSwitchDevice, ASendThatTheKernelRefusesIsNotBlamedOnANode) {
  for (const char* words :
       {"ibtracert 2 14", "smpquery -D nodedesc 0,3", "ibnetdiscover", "check"}) {
    const Finished run = RunToEnd(Ours(words));
    EXPECT_NE(run.status, 0) << words;
    EXPECT_TRUE(Contains(run.out + run.err, "the kernel refused to send it")) << words;
    EXPECT_FALSE(Contains(run.out + run.err, "hung")) << words;
  }
}

}  // namespace
}  // namespace madrigal::testing_support
