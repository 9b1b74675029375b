// A client that has gone holds no place at the daemon.

#include "madrigal/test/operation/each_command.h"

namespace madrigal::testing_support {
namespace {

class OnePlace : public testing::Test {
 protected:
  DaemonProcess daemon_{"--fabric demo --config " +
                        WriteTestFile("one.toml", "[limits]\nclients = 1\n")};
};

TEST_F(OnePlace, IsEnoughForEveryCommandInTurn) {
  for (const SampleCall& call : CallsThatUseAFabric()) {
    const Finished run = RunToEnd(ScriptOn(daemon_, call.With() + " && " + call.With()));
    EXPECT_EQ(run.status, 0) << call.name << ": " << run.err;
  }
  EXPECT_FALSE(Contains(daemon_.process().ErrorsSoFar(), "turned away"));
}

TEST_F(OnePlace, IsNotTakenFromAClientThatIsStillThere) {
  const Process events(daemon_.Ours("events"));
  ASSERT_TRUE(WaitFor([&] { return !events.OutputSoFar().empty(); }));
  EXPECT_TRUE(Contains(RunToEnd(daemon_.Ours("smpquery nodedesc 2")).err, "limits.clients"));
}

}  // namespace
}  // namespace madrigal::testing_support
