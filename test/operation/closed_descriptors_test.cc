// No file or socket takes the place of a standard descriptor that is closed.

#include <csignal>

#include <nlohmann/json.hpp>

#include "madrigal/test/operation/each_command.h"

namespace madrigal::testing_support {
namespace {

void ExpectWholeTrace(const std::string& name) {
  const std::string text = OutputOf(Script("madrigal replay --json " + name));
  EXPECT_EQ(nlohmann::json::parse(text).at("damaged"), 0);
  EXPECT_FALSE(Contains(text, "incomplete"));
}

class ClosedDescriptor : public testing::Test {
 protected:
  // An option that has no effect gives the command something to say on stderr.
  Finished Run(const SampleCall& call, const std::string& redirection) const {
    SCOPED_TRACE(call.name + " " + redirection);
    const bool traces = call.name != "replay";
    Finished run = RunToEnd(ScriptOn(
        daemon_, call.With(traces ? "--sim-seed 2 --trace closed.trace" : "") + " " + redirection));
    if (traces) ExpectWholeTrace("closed.trace");
    return run;
  }

  const DaemonProcess daemon_{"--fabric demo"};
};

TEST_F(ClosedDescriptor, ForInputAndErrorsChangesNothingForAnyCommand) {
  for (const SampleCall& call : CallsOfEachCommand()) {
    const Finished run = Run(call, "<&- 2>&-");
    EXPECT_EQ(run.status, 0) << call.name;
    EXPECT_NE(run.out, "") << call.name;
  }
}

TEST_F(ClosedDescriptor, ForOutputIsAnErrorOfEveryCommand) {
  for (const SampleCall& call : CallsOfEachCommand()) {
    const Finished run = Run(call, ">&-");
    EXPECT_NE(run.status, 0) << call.name;
    EXPECT_TRUE(Contains(run.err, "Bad file descriptor")) << call.name;
  }
}

TEST_F(ClosedDescriptor, KeepsALongOutputFromTheTraceAndFromAnExport) {
  EXPECT_EQ(Run({"ibnetdiscover", "--fabric sim:fat-tree:8:2"}, ">&-").status, 255);
  EXPECT_EQ(RunScript("madrigal replay closed.trace --records --perfetto cut.json >&-").status, 1);
  EXPECT_FALSE(HasTestFile("cut.json"));
}

TEST_F(ClosedDescriptor, IsNoErrorForACommandThatWritesAFile) {
  EXPECT_EQ(Run({"graph", "closed.dot"}, "<&- >&- 2>&-").status, 0);
  EXPECT_EQ(ReadTestFile("closed.dot"), OutputOf(daemon_.Ours("graph")));
}

TEST_F(ClosedDescriptor, IsAnErrorWhenItIsNamed) {
  for (const char* line :
       {"madrigal replay - <&-", "madrigal ctl script - <&-", "madrigal graph - >&-",
        "madrigal graph /dev/stdout >&-", "madrigal graph closed.dot --trace - >&-"}) {
    const Finished run = RunToEnd(ScriptOn(daemon_, line));
    EXPECT_EQ(run.status, 1) << line;
    EXPECT_TRUE(Contains(run.err, ": cannot ")) << line;
  }
}

// Or else the program's connection to the daemon would take the number.
TEST_F(ClosedDescriptor, IsHeldButStillFailsInAProgramUnderExec) {
  WriteTestFile("program", R"(
    for number in 0 1 2; do test -c /proc/$$/fd/$number || exit 10; done
    ! cat && ! echo && ! echo >&2)");
  EXPECT_EQ(RunScript("madrigal exec -- bash program <&- >&- 2>&-").status, 0);
}

TEST(ClosedDescriptors, LeaveTheDaemonServingAndItsTraceWhole) {
  Process daemon(Script("exec madrigald --socket closed.sock --trace closed.trace <&- >&- 2>&-"));
  ASSERT_TRUE(WaitFor([] { return HasTestFile("closed.sock"); }));
  EXPECT_TRUE(Contains(RunScript("madrigal smpquery --fabric daemon:closed.sock nodedesc 2").out,
                       "leaf0000"));
  EXPECT_EQ(daemon.Stop(SIGTERM).status, 0);
  ExpectWholeTrace("closed.trace");
}

}  // namespace
}  // namespace madrigal::testing_support
