// The example's message channel, and what a trace of it tells.

#include <fmt/format.h>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/al/trace/trace.h"
#include "madrigal/ca/fabric.h"
#include "madrigal/docs/examples/message_channel.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {
namespace {

using example::ChannelHost;

constexpr uint16_t kLustrePort = 987;

// A host that keeps what it is told.
struct Correspondent {
  Correspondent(const Fabric& fabric, const std::string& node, size_t peers_max = 1)
      : name(node),
        port(Must(fabric.OpenPort({}, node))),
        tree_at_first(Must(port.al().DumpTree())),
        host(std::in_place, port,
             ChannelHost::Options{
                 node, [this](auto& peer, auto& message) { inbox[peer].push_back(message); },
                 [this](auto& peer, auto& cause) { troubles[peer].push_back(cause); }, peers_max}) {
  }

  void SendSome(const std::string& peer, int count) {
    for (std::vector<std::string>& all = sent[peer]; count > 0; --count)
      EXPECT_TRUE(host->Send(peer, all.emplace_back(fmt::format("{} of {}", all.size(), name))));
  }

  void CloseAndExpectNothingHeld() {
    host->Close();
    EXPECT_EQ(host->buffers_in_use(), 0) << name;
    host.reset();
    ASSERT_OK(port.loop().RunFor(1ms));
    EXPECT_EQ(Must(port.al().DumpTree()), tree_at_first);
  }

  const std::string name;
  const Port port;
  const std::string tree_at_first;
  std::map<std::string, std::vector<std::string>> sent;
  std::map<std::string, std::vector<std::string>> inbox;
  std::map<std::string, std::vector<absl::Status>> troubles;
  std::optional<ChannelHost> host;
};

std::string Replay(const std::string& arguments) {
  return RunToEnd(CommandLine{DataPath("tools/madrigal"), "replay"} + SplitWords(arguments)).out;
}

std::string Tshark(const std::string& file, const std::string& filter) {
  return OutputOf({"HOME=" + TestFolder(), "tshark", "-r", file, "-Y", filter});
}

void PlayLustresStory() {
  const Fabric fabric = Must(Fabric::Open("sim:fat-tree:16:2"));
  const Simulation simulation = Must(fabric.OpenSimulation());
  Correspondent server(fabric, "node00001", 126);
  server.host->Listen(1, kLustrePort);
  std::deque<Correspondent> peers;
  for (int number = 2; number < 128; ++number) {
    peers.emplace_back(fabric, fmt::format("node{:05}", number))
        .host->Dial(server.name, {{1, {"127.77.0.2", kLustrePort}}});
  }
  const auto exchange = [&](int count, Duration duration) {
    for (Correspondent& peer : peers) {
      server.SendSome(peer.name, count);
      peer.SendSome(server.name, count);
    }
    ASSERT_OK(fabric.loop().RunFor(duration));
  };
  const auto stall = [&](bool is_stalled) {
    for (const Correspondent& peer : peers)
      ASSERT_OK(simulation.SetLinkStalled(peer.name, 1, is_stalled));
  };

  // All is well, with more messages than credits.
  exchange(20, 1s);
  EXPECT_TRUE(server.troubles.empty());

  // The links stall. Sends are posted, but neither complete nor fail, until their deadlines pass.
  stall(true);
  exchange(12, 49s);
  EXPECT_TRUE(server.troubles.empty());
  exchange(1, 10s);
  for (Correspondent& peer : peers) {
    EXPECT_EQ(peer.inbox[server.name].size(), 20);
    EXPECT_ERROR(server.troubles[peer.name].at(0), kDeadlineExceeded, "a send has timed out");
    EXPECT_ERROR(peer.troubles[server.name].at(0), kDeadlineExceeded, "a send has timed out");
  }

  // The links recover, and each peer connects again.
  stall(false);
  exchange(5, 30s);
  for (Correspondent& peer : peers) {
    EXPECT_EQ(peer.inbox[server.name], server.sent[peer.name]);
    EXPECT_EQ(server.inbox[peer.name], peer.sent[server.name]);
  }

  server.CloseAndExpectNothingHeld();
  for (Correspondent& peer : peers) peer.CloseAndExpectNothingHeld();
}

TEST(LustresStory, All126PeersTimeOutAndReconnectAndNothingIsLostDoubledOrHeld) {
  const std::string trace = TestFolder() + "/lustre.trace";
  ASSERT_OK(trace::StartRecording(trace, {.selection = "all:event"}));
  PlayLustresStory();
  ASSERT_OK(trace::StopRecording());

  const std::string report = Replay(trace + " --pcap lustre.pcap");
  EXPECT_TRUE(Contains(report,
                       "error: All 126 peers timed out, all reconnected, as seen on "
                       "0x0002c90300100002; 126 other adapters had timeouts too\n"));
  EXPECT_TRUE(Contains(report, "252 accepted, 126 timed out, with 126 peers"));
  EXPECT_TRUE(Contains(report, "252 connections requested, 252 established, 0 rejected"));
  EXPECT_TRUE(Contains(report, "got no answer to a DREQ from LID"));
  EXPECT_FALSE(Contains(report, "freed, with") || Contains(report, "never")) << report;
  // Each is there as it was sent and as it was received.
  EXPECT_EQ(CountOf(Tshark("lustre.pcap", "infiniband.cm.req.ip_cm.dip4 == 127.77.0.2"), "\n"),
            2 * 252);
  EXPECT_EQ(Tshark("lustre.pcap", "_ws.malformed || _ws.expert.severity >= error"), "");
}

// The first switch has each host's first port.
constexpr char kTwoRails[] = R"(
Ca 1 "manager"
[1] "second"[4]

Switch 4 "first"
[1] "client"[1]
[2] "server"[1]
[3] "second"[3]

Switch 4 "second"
[1] "client"[2]
[2] "server"[2]
[3] "first"[3]
[4] "manager"[1]

Ca 2 "client"
[1] "first"[1]
[2] "second"[1]

Ca 2 "server"
[1] "first"[2]
[2] "second"[2]
)";

TEST(MessageChannel, GoesOverToTheSecondPortWhenTheFirstHasGone) {
  const Fabric fabric = Must(Fabric::Open("sim:" + WriteTestFile("rails.net", kTwoRails),
                                          {.faults = {.delay_per_hop = 1ms}}));
  Correspondent server(fabric, "server");
  Correspondent client(fabric, "client");
  server.host->Listen(1, kLustrePort);
  server.host->Listen(2, kLustrePort);
  client.host->Dial("server", {{1, {"127.77.0.4", kLustrePort}}, {2, {"127.77.0.5", kLustrePort}}});
  client.SendSome("server", 500);
  server.SendSome("client", 500);

  // Messages have then arrived whose ACKs are lost, so their sender repeats them.
  ASSERT_OK(fabric.loop().RunUntil([&] { return server.inbox["client"].size() >= 100; }, 5s));
  ASSERT_OK(Must(fabric.OpenSimulation()).SetLinkUp("client", 1, false));
  ASSERT_OK(fabric.loop().RunFor(1min));
  EXPECT_ERROR(client.troubles["server"].at(0), kDeadlineExceeded);
  EXPECT_EQ(server.inbox["client"], client.sent["server"]);
  EXPECT_EQ(client.inbox["server"], server.sent["client"]);
  client.CloseAndExpectNothingHeld();
  server.CloseAndExpectNothingHeld();
}

TEST(MessageChannel, TwoHostsThatDialEachOtherGetOneConnection) {
  const Fabric fabric = Must(Fabric::Open("demo"));
  Correspondent one(fabric, "node00006");
  Correspondent other(fabric, "node00007");
  for (Correspondent* each : {&one, &other}) each->host->Listen(1, kLustrePort);
  one.host->Dial(other.name, {{1, {"127.77.0.8", kLustrePort}}});
  other.host->Dial(one.name, {{1, {"127.77.0.7", kLustrePort}}});
  one.SendSome(other.name, 3);
  ASSERT_OK(fabric.loop().RunFor(1min));
  EXPECT_EQ(other.inbox[one.name], one.sent[other.name]);
  EXPECT_LE(one.troubles[other.name].size(), 1);
}

TEST(MessageChannel, AnIdleClientFindsOutThatTheServerHasGivenUp) {
  const Fabric fabric = Must(Fabric::Open("demo"));
  Correspondent server(fabric, "node00001");
  Correspondent client(fabric, "node00005");
  server.host->Listen(1, kLustrePort);
  client.host->Dial(server.name, {{1, {"127.77.0.2", kLustrePort}}});
  ASSERT_OK(fabric.loop().RunFor(1s));
  for (const bool is_stalled : {true, false}) {
    ASSERT_OK(Must(fabric.OpenSimulation()).SetLinkStalled(server.name, 1, is_stalled));
    server.SendSome(client.name, 1);
    ASSERT_OK(fabric.loop().RunFor(5min));
  }
  EXPECT_EQ(client.inbox[server.name], server.sent[client.name]);
  EXPECT_FALSE(client.host->Send(server.name, std::string(ChannelHost::kMessageSizeMax + 1, 'x')));
}

TEST(ConnectionsTrace, ItsPcapHasARejectionTwiceButThatCountsOnce) {
  ASSERT_OK(trace::StartRecording(TestFolder() + "/rejected.trace"));
  {
    const Port port = Must(Must(Fabric::Open("demo")).OpenPort());
    const Listener listener =
        Must(Listener::Create(port.ca(), 1, {9, [](const ConnectRequest&) {}}));
    const RcQp qp = Must(RcQp::Create(port.pd(), 1, {Must(Cq::Create(port.ca()))}));
    EXPECT_ERROR(RcConnection::Connect(qp, {"127.77.0.1", 9}), kAborted);
  }
  ASSERT_OK(trace::StopRecording());
  for (const char* arguments : {"rejected.trace --pcap rejected.pcap", "rejected.pcap"})
    EXPECT_TRUE(Contains(Replay(arguments), "1 connection requested, 0 established, 1 rejected"));
  EXPECT_EQ(CountOf(Tshark("rejected.pcap", "infiniband.cm.rej.reason == 28"), "\n"), 2);
}

TEST(ConnectionsTrace, AFailedAttemptIsOneFindingInWordsAlsoAsText) {
  const auto fail = [] {
    const Port port = Must(Must(Fabric::Open("demo")).OpenPort());
    const RcQp qp = Must(RcQp::Create(port.pd(), 1, {Must(Cq::Create(port.ca()))}));
    EXPECT_ERROR(RcConnection::Connect(qp, {"127.77.0.3", 9}), kNotFound);
  };
  ASSERT_OK(trace::StartRecording(TestFolder() + "/refused.trace"));
  fail();
  ASSERT_OK(trace::StopRecording());
  std::string text;
  trace::SetOutput([&](std::string_view lines) { text += lines; });
  ASSERT_OK(trace::Select("mad:event"));
  fail();
  ASSERT_OK(trace::Select(""));
  trace::Flush();
  trace::SetOutput(nullptr);
  EXPECT_TRUE(Contains(text, "from=REQ_sent to=idle"));
  for (const std::string& file :
       {TestFolder() + "/refused.trace", WriteTestFile("refused.txt", text)}) {
    const std::string report = Replay(file);
    EXPECT_TRUE(Contains(report,
                         "1. warning: A connection with 127.77.0.3 port 9 could not be made: "
                         "nobody listens there\n"));
    EXPECT_FALSE(Contains(report, " 2. ")) << report;
  }
}

}  // namespace
}  // namespace madrigal::testing_support
