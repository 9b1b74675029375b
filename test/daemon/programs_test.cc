// madrigald, 'madrigal ctl' and 'madrigal exec' as processes.

#include <sys/stat.h>

#include <csignal>
#include <filesystem>

#include <nlohmann/json.hpp>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/protocol/socket_path.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {
namespace {

namespace fs = std::filesystem;

Finished Madrigald(const std::string& arguments) {
  return RunToEnd(CommandLine{DataPath("tools/madrigald")} + SplitWords(arguments));
}

Finished Exec(const std::string& options, const std::string& script) {
  return RunToEnd(CommandLine{DataPath("tools/madrigal"), "exec"} + SplitWords(options) +
                  CommandLine{"sh", "-c", script});
}

nlohmann::json JsonOf(const DaemonProcess& daemon, const std::string& arguments) {
  return nlohmann::json::parse(OutputOf(daemon.Ours(arguments + " --json")));
}

TEST(Daemon, StopsOnSigtermAndLeavesNothingBehind) {
  DaemonProcess daemon("--fabric demo");
  EXPECT_EQ(fs::status(daemon.socket()).permissions(), fs::perms{0660});
  EXPECT_EQ(daemon.process().Stop(SIGTERM).status, 0);
  EXPECT_TRUE(fs::is_empty(fs::path(daemon.socket()).parent_path()));
  const Finished client = RunToEnd(daemon.Ours("ibstat"));
  EXPECT_TRUE(Contains(client.err, "Start madrigald"));
}

TEST(Daemon, RefusesALiveSocketAndReplacesAStaleOne) {
  DaemonProcess first("--fabric demo");
  const Finished second = Madrigald("--fabric demo --socket " + first.socket());
  EXPECT_EQ(second.status, 1);
  EXPECT_TRUE(Contains(second.err, "is running"));
  EXPECT_EQ(JsonOf(first, "ctl status")["fabric"], "demo");

  first.process().Stop(SIGKILL);
  ASSERT_TRUE(fs::is_socket(first.socket()));
  const DaemonProcess third("--fabric sim:fat-tree:2:2 --socket-mode 0604", {}, first.socket());
  EXPECT_EQ(JsonOf(third, "ctl status")["fabric"], "sim:fat-tree:2:2");
  EXPECT_EQ(fs::status(third.socket()).permissions(), fs::perms{0604});
}

TEST(Daemon, SaysWhyItCannotStart) {
  const std::string file = WriteTestFile("precious", "data");
  EXPECT_TRUE(Contains(Madrigald("--fabric demo --socket " + file).err, "not a socket"));
  EXPECT_EQ(ReadWholeFile(file), "data");
  const std::string socket = " --socket " + NewFolder() + "/socket";
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"--fabric demo --sm maybe", "builtin or none"},
           {"--fabric demo --socket-mode 999", "octal"},
           {"--fabric demo --config missing.toml", "missing.toml"},
           {"--fabric demo --from nobody", "nobody"},
           {"--fabric daemon", "another daemon"}}) {
    const Finished run = Madrigald(arguments + socket);
    EXPECT_NE(run.status, 0);
    EXPECT_TRUE(Contains(run.err, cause));
  }
}

TEST(Daemon, TellsTheServiceManagerWhatItIsDoing) {
  const std::string name =
      "@madrigal-test-" + std::to_string(std::hash<std::string>()(TestFolder()) ^ getpid());
  const sockaddr_un address = remote::SocketAddress('\0' + name.substr(1));
  const internal::Descriptor manager(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ASSERT_EQ(bind(manager.get(), reinterpret_cast<const sockaddr*>(&address),
                 offsetof(sockaddr_un, sun_path) + name.size()),
            0);
  DaemonProcess daemon("--fabric demo", {"NOTIFY_SOCKET=" + name});
  daemon.process().Signal(SIGHUP);
  ASSERT_TRUE(daemon.AwaitLog("reloaded"));
  daemon.process().Stop(SIGTERM);
  std::string heard;
  std::array<char, 128> text{};
  while (recv(manager.get(), text.data(), text.size(), MSG_DONTWAIT) > 0)
    heard.append(text.data(), std::ranges::find(text, '\n') + 1);
  EXPECT_EQ(heard, "READY=1\nRELOADING=1\nREADY=1\nSTOPPING=1\n");
}

TEST(Daemon, KeepsItsConfigurationThroughAFailoverAndAReload) {
  const std::string join = "[[join]]\nmgid = 'ff12::7'\nq_key = 5\n[[subscription]]\ntrap = 65\n";
  const std::string config =
      WriteTestFile("daemon.toml", join + "[[service]]\nid = 0x2a\nname = 'first'\n");
  DaemonProcess daemon("--fabric demo --from node00005 --config " + config);
  ASSERT_TRUE(daemon.AwaitLog(": registered", 3));
  daemon.Ctl("manager move node00001");
  ASSERT_TRUE(daemon.AwaitLog(": registered", 6));
  EXPECT_TRUE(Contains(OutputOf(daemon.Ours("saquery -g")), "ff12::7"));
  EXPECT_TRUE(Contains(OutputOf(daemon.Ours("saquery SR")), "first"));
  daemon.Ctl("link down node00007 1");
  EXPECT_TRUE(daemon.AwaitLog("about fe80::2:c903:10:f"));

  WriteTestFile("daemon.toml", "[[service]]\nid = 'many'\n");
  daemon.process().Signal(SIGHUP);
  ASSERT_TRUE(daemon.AwaitLog("keeping the old configuration: " + config + ":2: 'id'"));
  EXPECT_EQ(JsonOf(daemon, "ctl status")["registrations"].size(), 3U);

  WriteTestFile("daemon.toml", join + "[[service]]\nid = 0x2b\nname = 'second'\n");
  daemon.process().Signal(SIGHUP);
  ASSERT_TRUE(daemon.AwaitLog("service 0x2b: registered"));
  EXPECT_FALSE(Contains(OutputOf(daemon.Ours("saquery SR")), "first"));
  EXPECT_EQ(CountOf(daemon.process().ErrorsSoFar(), "join ff12::7: registered"), 2U)
      << "the join did not change";
}

TEST(Ctl, AScriptChangesTheFabricStepByStep) {
  const DaemonProcess daemon("--fabric demo");
  const std::string script =
      WriteTestFile("steps",
                    "\xEF\xBB\xBF# A bad day\r\n"
                    "counter \"node00003 mlx5_0\" 1 SymbolErrorCounter 40\r\n"
                    "link width leaf0003 2 1x  # the last host\r\n"
                    "link speed leaf0003 2 qdr\r\n"
                    "delay 2.5us\r\n"
                    "sleep 1ms\r\n"
                    "silence spine0001\r\n");
  daemon.Ctl("script " + script);
  const int lid = JsonOf(daemon, "ibstat --from node00003")["adapters"][0]["ports"][0]["lid"];
  EXPECT_TRUE(Contains(OutputOf(daemon.Ours("perfquery " + std::to_string(lid))),
                       "SymbolErrorCounter:..............40\n"));
  EXPECT_TRUE(Contains(OutputOf(daemon.Ours("ibstat --from node00007")), "Rate: 10\n"));
  EXPECT_NE(RunToEnd(daemon.Ours("smpquery -t 20 -D nodeinfo 0,1,4")).status, 0);
  daemon.Ctl("unsilence spine0001");
  EXPECT_TRUE(Contains(OutputOf(daemon.Ours("smpquery -D nodedesc 0,1,4")), "spine0001"));
  daemon.Ctl("loss 12.5");
  EXPECT_EQ(JsonOf(daemon, "ctl status")["faults"],
            nlohmann::json::parse(R"({"loss_percent": 12.5, "delay_per_hop_us": 2.5})"));
}

TEST(Ctl, AScriptWithAMistakeDoesNothing) {
  const DaemonProcess daemon("--fabric demo");
  const Finished run = RunToEnd(daemon.Ours(
      "ctl script " + WriteTestFile("wrong", "loss 50\nlink down node00003 mlx5_0 1\n")));
  EXPECT_TRUE(Contains(run.err, "wrong:2: expected 'link down NODE PORT'"));
  EXPECT_EQ(JsonOf(daemon, "ctl status")["faults"]["loss_percent"], 0);
  EXPECT_TRUE(Contains(RunToEnd(daemon.Ours("ctl link down leaf0000 9")).err, "has no port 9"));
  EXPECT_TRUE(
      Contains(RunToEnd(daemon.Ours("ctl counter leaf0000 1 luck 1")).err, "symbol_errors"));
}

TEST(Ctl, ShowsClientsAndSwitchesTheTrace) {
  DaemonProcess daemon("--fabric demo");
  const Process events(daemon.Ours("events --from node00002"));
  ASSERT_TRUE(WaitFor([&] { return CountOf(events.OutputSoFar(), "initial_state_done") > 0; }));
  const nlohmann::json client = JsonOf(daemon, "ctl clients")["clients"][0];
  EXPECT_EQ(client["node_guid"], "0x0002c90300100004");
  EXPECT_EQ(client["access"], "full");
  EXPECT_TRUE(
      Contains(OutputOf(daemon.Ours("ctl tree")), "(madrigal, pid " + client["pid"].dump()));
  daemon.Ctl("trace mad:event");
  OutputOf(daemon.Ours("smpquery nodeinfo 2"));
  EXPECT_TRUE(daemon.AwaitLog("[MAD]"));
}

TEST(Exec, EndsAsItsProgramDoes) {
  EXPECT_EQ(Exec("--fabric demo", "exit 7").status, 7);
  EXPECT_EQ(Exec("--fabric demo --", "kill -USR1 $$").status, 128 + SIGUSR1);
  EXPECT_EQ(
      RunToEnd({DataPath("tools/madrigal"), "exec", "--fabric", "demo", "no-such-program"}).status,
      127);
  const Finished misplaced = Exec("--fabric demo --from nobody", "echo ran");
  EXPECT_EQ(misplaced.status, 125);
  EXPECT_EQ(misplaced.out, "");
  EXPECT_EQ(Exec("--fabric demo -P 9", "true").status, 125);
}

TEST(Exec, PassesOnASignalAndRemovesItsPrivateDaemon) {
  const std::string folder = NewFolder();
  Process exec({"TMPDIR=" + folder, DataPath("tools/madrigal"), "exec", "--fabric", "demo", "sh",
                "-c", "trap 'exit 9' TERM; echo ready; read -r line"});
  ASSERT_TRUE(WaitFor([&] { return exec.OutputSoFar() == "ready\n"; }));
  EXPECT_FALSE(fs::is_empty(folder));
  exec.Signal(SIGTERM);
  EXPECT_TRUE(WaitFor([&] { return fs::is_empty(folder); }));
  EXPECT_EQ(exec.Wait().status, 9);
}

TEST(Exec, OurOwnRdmaProviderRunsOnTheReplacementLibrary) {
  const std::string madrigal = DataPath("tools/madrigal");
  const Finished run =
      Exec("--fabric sim:fat-tree:8:2 --from node00009", madrigal + " saquery --fabric rdma -N");
  EXPECT_EQ(run.out, OutputOf({madrigal, "saquery", "--fabric", "sim:fat-tree:8:2", "-N"}))
      << run.err;
}

}  // namespace
}  // namespace madrigal::testing_support
