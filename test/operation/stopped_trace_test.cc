// A trace that can no longer be written says so while the program still runs.

#include <csignal>

#include <nlohmann/json.hpp>

#include "madrigal/test/operation/each_command.h"

namespace madrigal::testing_support {
namespace {

// There is room for a trace's header and for messages, but not for the records of a run.
constexpr const char* kSmallFiles = "ulimit -f 1; exec ";
constexpr const char* kTooLarge = "cannot write the trace to 'cut.trace': File too large";

TEST(StoppedTrace, IsInTheDaemonsLogAndStatusWhileItGoesOnServing) {
  DaemonProcess daemon("--fabric demo --trace cut.trace", {"prlimit", "--fsize=200000"});
  const auto problem = [&] {
    return nlohmann::json::parse(OutputOf(daemon.Ours("ctl status --json"))).at("trace_problem");
  };
  ASSERT_EQ(problem(), nullptr);
  ASSERT_TRUE(WaitFor([&] {
    OutputOf(daemon.Ours("ibnetdiscover"));
    return Contains(daemon.process().ErrorsSoFar(), std::string("trace has stopped: ") + kTooLarge);
  }));
  EXPECT_EQ(problem(), kTooLarge);
  EXPECT_TRUE(Contains(OutputOf(daemon.Ours("ctl status")), kTooLarge));
  const Finished selected = RunToEnd(daemon.Ours("ctl trace all:event"));
  EXPECT_EQ(selected.status, 1);
  EXPECT_TRUE(Contains(selected.err, kTooLarge));
  daemon.Ctl("trace off");
  EXPECT_TRUE(Contains(OutputOf(daemon.Ours("smpquery nodedesc 2")), "leaf0000"));

  const Finished end = daemon.process().Stop(SIGTERM);
  EXPECT_EQ(end.status, 1);
  EXPECT_EQ(CountOf(end.err, "trace has stopped"), 1U);
  EXPECT_TRUE(Contains(end.err, "records are lost"));
}

TEST(StoppedTrace, EndsEventsWhichWouldOtherwiseRunForEver) {
  const Finished run =
      RunScript(std::string(kSmallFiles) + "madrigal events --traps --trace cut.trace >/dev/null");
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(Contains(run.err, kTooLarge));
}

TEST(StoppedTrace, IsAWarningFromACommandThatHasMoreToDo) {
  const DaemonProcess daemon("--fabric demo");
  for (const SampleCall& call :
       {SampleCall{"exec", "--fabric demo -- cat"}, SampleCall{"check", "--interval 86400"}}) {
    const Process process(ScriptOn(daemon, kSmallFiles + call.With("--trace cut.trace")));
    EXPECT_TRUE(AwaitErrors(process, std::string("warning: the trace has stopped: ") + kTooLarge))
        << call.name;
  }
}

TEST(StoppedTrace, MakesEveryCommandFail) {
  for (const SampleCall& call : CallsThatUseAFabric()) {
    // It opens no adapter, and so has no records to lose.
    if (call.name == "ctl") continue;
    const Finished run = RunScript(kSmallFiles + call.With("--trace cut.trace") + " >/dev/null");
    EXPECT_NE(run.status, 0) << call.name;
    EXPECT_TRUE(Contains(run.err, std::string(kTooLarge) + "; up to ")) << call.name;
  }
}

}  // namespace
}  // namespace madrigal::testing_support
