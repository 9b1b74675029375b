// What the name of an output may be.

#include <unistd.h>

#include <csignal>

#include <nlohmann/json.hpp>

#include "madrigal/test/operation/each_command.h"

namespace madrigal::testing_support {
namespace {

// Each wants the name of a file after it.
std::vector<std::string> WaysToWriteAResult() {
  OutputOf(Script("madrigal smpquery nodedesc 2 --trace input.trace"));
  return {"madrigal ibnetdiscover -p ", "madrigal graph ", "madrigal replay input.trace --html ",
          "madrigal replay input.trace --pcap ", "madrigal replay input.trace --perfetto "};
}

// Without the capability, permissions bind root as they do anyone.
std::string AsPlainUser(const std::string& line) {
  return geteuid() == 0 ? "setpriv --bounding-set -dac_override --inh-caps -dac_override " + line
                        : line;
}

void ExpectClash(const Finished& run, const std::string& line) {
  EXPECT_EQ(run.status, 2) << line;
  EXPECT_TRUE(Contains(run.err, "would both be written to")) << line;
  EXPECT_EQ(run.out, "") << line;
}

TEST(ReadOnlyFile, IsReplacedByNoOutputAndNoTrace) {
  const DaemonProcess daemon("--fabric demo");
  std::vector<std::string> lines{"madrigald --fabric demo --socket unused --trace kept"};
  for (const std::string& way : WaysToWriteAResult()) lines.push_back(way + "kept");
  for (const SampleCall& call : CallsThatUseAFabric()) lines.push_back(call.With("--trace kept"));
  OutputOf(Script("echo old >kept; chmod 444 kept"));
  for (const std::string& line : lines) {
    const Finished run = RunToEnd(ScriptOn(daemon, AsPlainUser(line)));
    EXPECT_NE(run.status, 0) << line;
    EXPECT_TRUE(Contains(run.err, "Permission denied")) << line;
    EXPECT_EQ(RunScript("stat -c %a kept; cat kept").out, "444\nold\n") << line;
  }
}

TEST(ReadOnlyFile, StaysReadOnlyWhetherOrNotRootReplacesIt) {
  EXPECT_EQ(RunScript("touch roots; chmod 444 roots; madrigal graph roots; stat -c %a roots").out,
            "444\n");
}

TEST(TwoOutputs, MayNotShareAFileByAnyName) {
  WaysToWriteAResult();
  OutputOf(Script("ln -s new link; echo old >old; ln old hard"));
  for (const char* line :
       {"madrigal ibnetdiscover new --trace new", "madrigal graph new --trace ./new",
        "madrigal graph link --trace new", "madrigal graph new.1 --trace new",
        "madrigal replay input.trace --html new --pcap new",
        "madrigal replay input.trace --perfetto old --pcap hard",
        "madrigal replay input.trace --html - --pcap -",
        "madrigal replay input.trace --html - --json",
        "madrigal replay input.trace --pcap /dev/stdout --records",
        "madrigald --socket new --trace new"}) {
    ExpectClash(RunScript(line), line);
    EXPECT_FALSE(HasTestFile("new")) << line;
    EXPECT_EQ(ReadTestFile("old"), "old\n") << line;
  }
}

TEST(TwoOutputs, MayShareADevice) {
  WaysToWriteAResult();
  for (const char* line : {"madrigal ibstat --trace /dev/null >/dev/null",
                           "madrigal replay input.trace --html /dev/null --pcap /dev/null"})
    EXPECT_EQ(RunScript(line).status, 0) << line;
}

TEST(TwoOutputs, NoCommandTracesToWhereItPrints) {
  const DaemonProcess daemon("--fabric demo");
  std::vector<SampleCall> calls = CallsThatUseAFabric();
  calls.push_back({"check", "--fabric sim:saved.topo"});
  for (const SampleCall& call : calls) {
    for (const std::string& line : {call.With("--trace -"), call.With("--trace both") + " >both"})
      ExpectClash(RunToEnd(ScriptOn(daemon, line)), line);
    EXPECT_EQ(ReadTestFile("both"), "") << call.name;
  }
}

TEST(ADash, IsStandardOutputForEveryResult) {
  for (const std::string& way : WaysToWriteAResult()) {
    OutputOf(Script("rm -f named; " + way + "named"));
    EXPECT_TRUE(OutputOf(Script(way + "- | cat")) == ReadTestFile("named")) << way;
    EXPECT_FALSE(HasTestFile("-")) << way;
  }
}

TEST(ADash, IsStandardOutputForATraceIfNothingElseGoesThere) {
  const auto matched = [](const std::string& script) {
    return nlohmann::json::parse(OutputOf(Script(script)))["mads"]["matched"].get<int>();
  };
  EXPECT_GT(matched("madrigal graph map.dot --trace - | madrigal replay --json -"), 0);
  DaemonProcess daemon("--fabric demo --trace -");
  OutputOf(daemon.Ours("smpquery nodedesc 2"));
  WriteTestFile("daemons.trace", daemon.process().Stop(SIGTERM).out);
  EXPECT_GT(matched("madrigal replay --json daemons.trace"), 0);
  EXPECT_FALSE(HasTestFile("-"));
}

}  // namespace
}  // namespace madrigal::testing_support
