// A host that is cut off from a sound fabric says so, and blames nothing beyond the cut.

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {
namespace {

TEST(CutOff, FromTheManagerNoCommandAdvisesStartingAnother) {
  const DaemonProcess daemon("--fabric demo");
  daemon.Ctl("link down leaf0002 3");
  daemon.Ctl("link down leaf0002 4");
  for (const std::string command : {"doctor", "saquery -N"}) {
    const Finished run = RunToEnd(daemon.Ours(command + " -t 100 --from node00005"));
    EXPECT_TRUE(Contains(run.out + run.err, "cannot be reached: the route leaves 'leaf0002'"));
    EXPECT_FALSE(Contains(run.out + run.err, "Start a subnet manager"));
    EXPECT_EQ(Contains(run.out, "(no_route)"), command == "doctor");
  }
}

TEST(CutOff, AtTheLocalCableEverySurveySaysSo) {
  const DaemonProcess daemon("--fabric demo");
  OutputOf(daemon.Ours("ibnetdiscover whole.topo"));
  daemon.Ctl("link down node00005 1");
  for (const std::string command : {"ibnetdiscover", "iblinkinfo", "ibqueryerrors",
                                    "check --interval 0.01", "diff whole.topo", "graph --slurm"}) {
    const Finished run = RunToEnd(daemon.Ours(command + " --from node00005"));
    EXPECT_TRUE(Contains(run.out + run.err, " is down")) << command << run.err;
    EXPECT_FALSE(Contains(run.out, "missing_node")) << command;
  }
  OutputOf(daemon.Ours("ibnetdiscover --from node00005 alone.topo"));
  const Finished saved = RunToEnd(daemon.Ours("diff whole.topo alone.topo"));
  EXPECT_EQ(saved.status, 1);
  EXPECT_TRUE(Contains(saved.err, "no cable at the port from which it was discovered"));
}

}  // namespace
}  // namespace madrigal::testing_support
