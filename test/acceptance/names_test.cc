// Every command takes a name where it takes an address.

#include <fmt/format.h>

#include "madrigal/test/operation/each_command.h"

namespace madrigal::testing_support {
namespace {

// "{}" stands for node00007, whose LID is 14.
struct Use {
  std::string arguments;
  std::string address;  // With which the output is the same.
};

constexpr const char* kGuid = "0x0002c9030010000e";
constexpr const char* kPortGuid = "0x0002c9030010000f";

// A command that has no address among its own arguments still has --from.
std::vector<Use> UsesOf(const SampleCall& call) {
  static const std::multimap<std::string, Use> own{
      {"smpquery", {"nodeinfo {}", "14"}},
      {"smpquery", {"-G portinfo {} 1", kPortGuid}},
      {"saquery", {"NR {}", "14"}},
      {"saquery", {"--src-to-dst 1:{}", "14"}},
      {"perfquery", {"{} 1 | head -5", "14"}},
      {"ibportstate", {"{} 1 query", "14"}},
      {"iblinkinfo", {"-G {}", kPortGuid}},
      {"iblinkinfo", {"{}", kGuid}},
      {"ibqueryerrors", {"-G {}", kPortGuid}},
      {"ibqueryerrors", {"{}", kGuid}},
      {"ibtracert", {"node00000 {}", "14"}},
      {"check", {"--interval 0.001 node00000,{}", kGuid}},
      {"routes", {"node00000,{}", kGuid}},
      {"top", {"--interval 0.001 node00000,{}", kGuid}},
      {"ctl", {"link up {} 1", kGuid}}};
  std::vector<Use> uses;
  const auto [first, end] = own.equal_range(call.name);
  for (const auto& [name, use] : std::ranges::subrange(first, end)) uses.push_back(use);
  if (call.name != "ctl") uses.push_back({"--from {} " + call.arguments, kGuid});
  return uses;
}

// What depends on the clock, or on the traffic of the runs before.
std::string Steady(const std::string& command) {
  return "set -o pipefail; " + command +
         " | sed -E '/generated on|^Port(Xmit|Rcv)/d; s/^20[^ ]*Z//' | "
         "sed -E 's/^ +[0-9.]+ +[0-9.]+% //' | sort";
}

TEST(Names, WorkInEveryCommand) {
  const DaemonProcess daemon("--fabric demo");
  const std::string map = WriteTestFile("names", fmt::format("{} \"gpu7 hca\"\n", kGuid));
  for (const SampleCall& call : CallsThatUseAFabric()) {
    for (const Use& use : UsesOf(call)) {
      const auto run = [&](const std::string& node) {
        return RunToEnd(
            ScriptOn(daemon, Steady(fmt::format("madrigal {} --node-name-map {} {}", call.name, map,
                                                fmt::format(fmt::runtime(use.arguments), node)))));
      };
      SCOPED_TRACE(call.name + " " + use.arguments);
      const Finished expected = run(use.address);
      EXPECT_EQ(expected.status, 0) << expected.err;
      for (const char* name : {"node00007", "'NODE00007 mlx5_0'", "gpu7"}) {
        const Finished named = run(name);
        EXPECT_EQ(named.status, 0) << name << named.err;
        EXPECT_EQ(named.out, expected.out) << name;
      }
      const Finished missed = run("mode00007");
      EXPECT_NE(missed.status, 0);
      EXPECT_TRUE(Contains(missed.out + missed.err, "did you mean 'node00007'"));
    }
  }
}

TEST(Names, AreFoundByDiscoveryWhereThereIsNoSa) {
  const DaemonProcess daemon("--sm none --fabric demo");
  EXPECT_TRUE(Contains(OutputOf(daemon.Ours("smpquery nodedesc node00007")), "node00007 mlx5_0"));
  EXPECT_TRUE(Contains(RunToEnd(daemon.Ours("check --interval 0.001 node00007")).out,
                       "2 nodes, 1 cable: 3 errors"));
}

TEST(Names, NeverLeadToAnotherNode) {
  const DaemonProcess daemon("--fabric demo");
  const std::string map = WriteTestFile("stale", "0x0002c90300100002 \"node00007 spare\"\n");
  EXPECT_TRUE(Contains(
      OutputOf(daemon.Ours("smpquery -D nodedesc 0 --from node00007 --node-name-map " + map)),
      "node00007 mlx5_0"));
  daemon.Ctl("lid set leaf0002 6");
  const Finished run = RunToEnd(daemon.Ours("ibportstate leaf0002 1 disable"));
  EXPECT_EQ(run.status, 255);
  EXPECT_TRUE(Contains(run.err, "shares LID 6 with 'leaf0001'"));
}

TEST(Routes, DoNotPassForWholeWhileALeafIsSilent) {
  const DaemonProcess daemon("--fabric demo");
  daemon.Ctl("silence leaf0003");
  EXPECT_EQ(RunToEnd(daemon.Ours("routes -t 20")).status, 1);
  EXPECT_EQ(RunToEnd(daemon.Ours("routes -t 20 node00000,node00002")).status, 0);
  EXPECT_TRUE(
      Contains(RunToEnd(daemon.Ours("routes -t 20 node00007")).err, "no node that answered"));
}

TEST(Names, OfTheMapAreInEvents) {
  WriteTestFile("own", "0x0002c90300100000 \"head hca\"\n");
  EXPECT_TRUE(
      Contains(OutputOf(Script("madrigal events -n 1 --node-name-map own")), "on 'head hca'"));
}

TEST(Names, OfADaemonsMapServeItsClients) {
  const std::string map = WriteTestFile("switches", "0x0002c90200400002 \"rack-c\"\n");
  const DaemonProcess daemon("--fabric demo --node-name-map " + map);
  daemon.Ctl("link down rack-c 1");
  EXPECT_TRUE(Contains(RunToEnd(daemon.Ours("ibnetdiscover")).out, "node00005"));
  EXPECT_FALSE(Contains(RunToEnd(daemon.Ours("ibnetdiscover")).out, "node00004"));
}

}  // namespace
}  // namespace madrigal::testing_support
