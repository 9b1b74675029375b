// A signal ends a command whatever it is waiting for.

#include <csignal>

#include <fmt/format.h>

#include "madrigal/test/operation/each_command.h"
#include "madrigal/test/operation/stalled_pipe.h"

namespace madrigal::testing_support {
namespace {

constexpr const char* kCutShort = "could not end in good order";

// Whether one of its descriptors is of a kind such as "socket:".
bool AwaitDescriptor(const Process& process, std::string_view kind) {
  namespace fs = std::filesystem;
  return WaitFor([&] {
    std::error_code gone;
    const fs::directory_iterator descriptors(fmt::format("/proc/{}/fd", process.pid()), gone);
    return std::any_of(begin(descriptors), end(descriptors), [&](const fs::path& link) {
      return fs::read_symlink(link, gone).string().starts_with(kind);
    });
  });
}

bool AwaitOutput(const Process& process, std::string_view text) {
  return WaitFor([&] { return Contains(process.OutputSoFar(), text); });
}

TEST(Signal, EndsEveryCommandThatWaitsForAStoppedDaemon) {
  DaemonProcess daemon("--fabric demo");
  daemon.process().Signal(SIGSTOP);
  for (const SampleCall& call : CallsThatUseAFabric()) {
    Process process(daemon.Ours(call.name + " " + call.arguments));
    ASSERT_TRUE(AwaitDescriptor(process, "socket:")) << call.name;
    const Finished run = process.Stop(SIGTERM);
    // A signal is the usual end of `events`.
    EXPECT_EQ(run.status, call.name == "events" ? 0 : 128 + SIGTERM) << call.name;
    EXPECT_EQ(CountOf(run.err, kCutShort), call.name == "events" ? 1U : 0U) << run.err;
  }
}

TEST(Signal, EndsEventsWithAWholeTraceWhenItsDaemonHasStopped) {
  DaemonProcess daemon("--fabric demo");
  Process events(daemon.Ours("events --traps --interval 1 --trace events.trace"));
  ASSERT_TRUE(AwaitOutput(events, "port_active"));
  daemon.process().Signal(SIGSTOP);
  const Finished run = events.Stop(SIGTERM);
  EXPECT_EQ(run.status, 0);
  EXPECT_FALSE(Contains(run.err, "is gone")) << "it has waited until it gave the daemon up";
  EXPECT_FALSE(Contains(RunScript("madrigal replay --json events.trace").out, "incomplete"));
}

TEST(Signal, EndsEventsWhoseReadersHaveStopped) {
  const StalledPipe pipe;
  Process events(Script("exec madrigal events &>" + pipe.path()));
  ASSERT_TRUE(AwaitDescriptor(events, "anon_inode:[eventpoll]"));
  EXPECT_EQ(events.Stop(SIGINT).status, 0);
}

TEST(Signal, EndsEventsWithAFailureIfItsTraceIsNotTaken) {
  const StalledPipe pipe;
  pipe.Read();
  Process events(Script("exec madrigal events --interval 1 --trace " + pipe.path()));
  ASSERT_TRUE(WaitFor([&] { return pipe.Read(), Contains(events.OutputSoFar(), "port_active"); }));
  pipe.Fill();
  const Finished run = events.Stop(SIGHUP);
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(Contains(run.err, "the trace is incomplete"));
}

TEST(Signal, ReachesTheProgramUnderExecWhileTheDaemonIsStopped) {
  DaemonProcess daemon("--fabric demo");
  Process exec(daemon.Ours("exec -- cat"));
  exec.Type("started\n");
  ASSERT_TRUE(AwaitOutput(exec, "started"));
  daemon.process().Signal(SIGSTOP);
  // Waiting would close its input, and so end it too.
  exec.Signal(SIGTERM);
  ASSERT_TRUE(WaitFor([&] {
    return Contains(ReadWholeFile(fmt::format("/proc/{}/status", exec.pid())), "zombie");
  }));
  EXPECT_EQ(exec.Wait().status, 128 + SIGTERM);
}

}  // namespace
}  // namespace madrigal::testing_support
