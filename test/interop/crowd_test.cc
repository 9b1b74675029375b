// Many clients of one daemon at once: good ones, killed ones, garbled ones and unprivileged ones.

#include <csignal>
#include <filesystem>
#include <random>

#include "madrigal/ca/protocol/socket_path.h"
#include "madrigal/ca/remote/daemon_control.h"
#include "madrigal/test/support/daemon_process.h"
#include "madrigal/test/support/sa_helpers.h"

namespace madrigal::testing_support {
namespace {

namespace fs = std::filesystem;

// Without 'madrigal exec', so that the process is the program itself.
CommandLine Direct(const std::string& fabric, const std::string& libraries,
                   const std::string& words) {
  return CommandLine{"MADRIGAL_FABRIC=" + fabric, "LD_LIBRARY_PATH=" + libraries} +
         SplitWords(words);
}

// Asks for the node table again and again.
class Reader {
 public:
  explicit Reader(Port port)
      : port_(std::move(port)), sa_(Must(port_.OpenSaClient({.send = {.timeout = 30s}}))) {
    Ask();
  }
  int tables = 0;
  int failures = 0;

 private:
  void Ask() {
    sa_.GetTable<NodeRecord>({},
                             [this](const absl::StatusOr<std::vector<NodeRecord>>& nodes) {
                               if (absl::IsCancelled(nodes.status())) return;
                               ++(nodes.ok() && nodes->size() == 152 ? tables : failures);
                               Ask();
                             })
        .IgnoreError();
  }

  const Port port_;
  const SaClient sa_;
};

class Crowd : public testing::Test {
 protected:
  CommandLine Stock(const std::string& words) const {
    return Direct(daemon.fabric(), DataPath("tools/dropin/umad") + ":" + PeerPath("libraries"),
                  PeerPath("usr/sbin/") + words);
  }

  // The table of all paths takes minutes at this delay.
  void KillInMidTransfer(
      const CommandLine& command,
      const std::function<bool(const remote::ListClients::Client&)>& is_busy) const {
    Process victim(command);
    ASSERT_TRUE(WaitFor([&] {
      return std::ranges::any_of(
          Must(control->Call(remote::ListClients())), [&](const auto& client) {
            return client.pid == static_cast<uint32_t>(victim.pid()) && is_busy(client);
          });
    })) << victim.ErrorsSoFar();
    EXPECT_EQ(victim.Stop(SIGKILL).status, 128 + SIGKILL);
  }

  void SendGarbage(std::mt19937& random, bool after_hello) const {
    std::vector<uint8_t> bytes;
    if (after_hello) remote::AppendFrame(bytes, remote::Hello());
    for (uint32_t count = random() % 5000; count > 0; --count)
      bytes.push_back(static_cast<uint8_t>(random()));
    EXPECT_GE(
        send(remote::ConnectTo(daemon.socket()).get(), bytes.data(), bytes.size(), MSG_NOSIGNAL),
        0);
  }

  DaemonProcess daemon{"--fabric sim:fat-tree:16:2"};
  std::shared_ptr<remote::DaemonControl> control =
      Must(remote::DaemonControl::Connect(Must(internal::LoopAccess::Create()), daemon.socket()));
};

TEST_F(Crowd, TwoHundredAndFiftySixWorkWhileOthersDieOrBabble) {
  const std::string before = Must(control->Call(remote::DumpTree()));
  daemon.Ctl("delay 20ms");
  {
    std::deque<Process> pingers;
    for (int count = 0; count < 128; ++count) pingers.emplace_back(Stock("ibping -t 30000 1"));
    const Fabric fabric = Must(Fabric::Open(daemon.fabric(), {.own_thread = true}));
    std::deque<Reader> readers;
    for (int count = 0; count < 128; ++count)
      readers.emplace_back(Must(fabric.OpenPort({}, fmt::format("node{:05}", count))));
    const internal::Descriptor mute = remote::ConnectTo(daemon.socket());
    const auto pinging = [](const auto& client) {
      return client.program == "ibping" && client.traffic.received > 0;
    };
    ASSERT_TRUE(WaitFor([&] {
      return std::ranges::count_if(Must(control->Call(remote::ListClients())), pinging) == 128;
    }));

    std::mt19937 random(1);
    for (int round = 0; round < 4; ++round) {
      KillInMidTransfer(Stock("saquery -t 60000 PR"), [](const auto& client) {
        return client.pending == 1 && client.traffic.sent == 1;
      });
      KillInMidTransfer(daemon.Ours("saquery --from node00077 -t 60000 PR"),
                        [](const auto& client) { return client.traffic.received > 10; });
      for (int count = 0; count < 10; ++count) SendGarbage(random, count % 2 == 0);
    }
    EXPECT_GE(Must(control->Call(remote::QueryStatus())).clients, 256U);
    ASSERT_OK(fabric.loop().RunUntil(
        [&] {
          return std::ranges::all_of(readers, [](const Reader& each) { return each.tables >= 3; });
        },
        2min));
    ASSERT_OK(fabric.loop().RunUntil(
        [&] { return std::ranges::none_of(readers, &Reader::failures); }, 0s));
    for (Process& pinger : pingers) EXPECT_TRUE(Contains(pinger.Stop(SIGINT).out, "Pong from"));
  }
  EXPECT_TRUE(WaitFor([&] { return Must(control->Call(remote::DumpTree())) == before; }))
      << Must(control->Call(remote::DumpTree()));
  EXPECT_EQ(Must(control->Call(remote::QueryStatus())).traffic.timeouts, 0U);
}

// A folder that another user can reach, with the programs in it.
class Unprivileged : public testing::Test {
 protected:
  void SetUp() override {
    if (RunToEnd(AsNobody() + CommandLine{"true"}).status != 0) GTEST_SKIP() << "needs root";
    ASSERT_NE(mkdtemp(folder.data()), nullptr);
    fs::permissions(folder, fs::perms{01777});
    for (const std::string& file :
         {DataPath("tools/madrigal"), DataPath("tools/dropin/umad/libibumad.so.3")})
      fs::copy(file, folder);
    for (const char* tool : {"smpquery", "saquery", "ibportstate", "ibping", "opensm"})
      fs::copy(PeerPath("usr/sbin/") + tool, folder);
    fs::copy(PeerPath("libraries/"), folder);
  }
  void TearDown() override { fs::remove_all(folder); }

  static CommandLine AsNobody(const std::string& groups = "--clear-groups") {
    return {"setpriv", "--reuid=65534", "--regid=65534", groups};
  }
  Finished Run(const DaemonProcess& daemon, const std::string& words,
               const std::string& groups = "--clear-groups") const {
    return RunToEnd(AsNobody(groups) +
                    CommandLine{"env", "-C", folder, "ASAN_OPTIONS=detect_leaks=0",
                                "OSM_CACHE_DIR=" + folder, "OSM_TMP_DIR=" + folder} +
                    Direct(daemon.fabric(), folder, "./" + words));
  }

  std::string folder = "/tmp/madrigal-test.XXXXXX";
};

TEST_F(Unprivileged, CanReadWhatAMonitorHasFound) {
  const DaemonProcess daemon("--fabric demo --socket-mode 0666 --monitor --counter-interval 0.1",
                             {}, folder + "/socket");
  EXPECT_TRUE(Contains(Run(daemon, "madrigal top node00000,node00007").out, "8 links"));
  EXPECT_TRUE(Contains(Run(daemon, "madrigal events --traps -n 6").out, "initial_state_done"));
  daemon.Ctl("link down node00000 1");
  ASSERT_TRUE(daemon.AwaitLog("monitor_blind"));
  EXPECT_TRUE(Contains(Run(daemon, "madrigal events --traps --since 1h").out, "monitor_blind"));
}

TEST_F(Unprivileged, CanQueryAndIsRefusedEverythingElse) {
  const DaemonProcess daemon("--fabric demo --socket-mode 0666", {}, folder + "/socket");
  for (const char* words :
       {"smpquery nodedesc 2", "saquery -N", "madrigal smpquery nodedesc 2", "madrigal saquery -N"})
    EXPECT_TRUE(Contains(Run(daemon, words).out, "leaf0000")) << words;
  for (const char* words : {"madrigal perfquery 2 1", "madrigal ctl status", "ibping -c 1 1"})
    EXPECT_EQ(Run(daemon, words).status, 0) << words;
  for (const auto& [words, what] : std::vector<std::pair<std::string, std::string>>{
           {"ibportstate 2 2 disable", "Set(PortInfo"},
           {"madrigal perfquery -R 2 1", "Set(PortCounters"},
           {"madrigal events --traps", "a join, a service or a subscription"},
           {"ibping -S", "answering requests"},
           {"opensm -F /dev/null -f stdout -o", "answering requests"},
           {"madrigal ctl link down leaf0000 2", "changing the fabric"},
           {"madrigal ctl tree", "listing the daemon's objects"},
           {"madrigal ctl trace all", "switching the trace"}}) {
    const Finished run = Run(daemon, words);
    // OpenSM ends with status 0 even when it cannot bind.
    EXPECT_EQ(run.status == 0, words.starts_with("opensm")) << words;
    EXPECT_TRUE(Contains(run.err, "this user may only read through madrigald, so " + what))
        << words << "\n"
        << run.out;
  }
  EXPECT_TRUE(Contains(OutputOf(daemon.Ours("smpquery portinfo 2 2")), "LinkUp"));
}

TEST_F(Unprivileged, NeedsTheConfiguredGroupToReachTheDefaultSocketAndThenMayDoAll) {
  const DaemonProcess daemon(
      "--fabric demo --config " + WriteTestFile("group.toml", "group = 4242\n"), {},
      folder + "/socket");
  EXPECT_TRUE(Contains(Run(daemon, "madrigal ibstat").err, "--socket-mode"));
  EXPECT_EQ(Run(daemon, "ibportstate 2 2 disable", "--groups=7,4242").status, 0);
}

}  // namespace
}  // namespace madrigal::testing_support
