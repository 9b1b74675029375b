// Several logs, and what the rules make of them together.

#include <csignal>
#include <regex>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "madrigal/test/interop/opensm.h"
#include "madrigal/test/replay/reports.h"
#include "madrigal/test/samples/samples.h"

namespace madrigal::testing_support {
namespace {

using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// 2026-02-03 10:00:00 UTC.
constexpr double kTen = 1'770'112'800;

std::string UcxRetries(double time, std::string_view host, int rank, int lid) {
  const std::string head =
      fmt::format("[{:.6f}] [{}:{}:0] ib_mlx5_log.c:171  UCX  ERROR ", time, host, 5000 + rank);
  return fmt::format(
      "{0}Transport retry count exceeded on mlx5_0:1/IB (synd 0x15 vend 0x81 hw_synd 0/0)\n"
      "{0}RC QP 0x1a0 wqe[0]: SEND s-e [rqpn 0x1b0 dlid={1} sl=0 port=1 src_path_bits=0]\n",
      head, lid);
}

std::string OpensmSays(std::string_view time, std::string_view text) {
  return fmt::format("Feb 03 {} 000000 [1A2B36C0] 0x02 -> f: {}\n", time, text);
}

// In the demo fabric this adapter hangs on port 2 of leaf0001, whose LID is 5.
std::string NodeRemoved(std::string_view time, int lid) {
  return OpensmSays(
      time,
      fmt::format(
          "Removed port with GUID:0x0002c90300100007 LID range [{0}, {0}] of node:node00003 mlx5_0",
          lid));
}

std::string PortDown(std::string_view time, int leaf, int port) {
  return OpensmSays(
      time, fmt::format(
                "Switch 0x0002c9020040000{0} leaf000{0} port {1} changed state from ACTIVE to DOWN",
                leaf, port));
}

// The logs are called 1.log, 2.log and so on.
std::string Replayed(const std::vector<std::string>& logs, const std::string& options,
                     const std::string& zone = "UTC") {
  CommandLine command = CommandLine{"TZ=" + zone} + Madrigal("replay " + options);
  for (size_t index = 0; index < logs.size(); ++index)
    command.push_back(WriteTestFile(fmt::format("{}.log", index + 1), logs[index]));
  return OutputOf(command);
}

std::string FirstOf(const std::vector<std::string>& logs, const std::string& options = "") {
  return json::parse(Replayed(logs, "--json " + options))["findings"][0]["summary"];
}

std::string DemoTopology() {
  return "--topology " +
         WriteTestFile("demo.topo", OutputOf(Madrigal("ibnetdiscover --fabric demo")));
}

int LidOf(const CommandLine& smpquery) {
  const std::string text = OutputOf(smpquery);
  std::smatch match;
  return std::regex_search(text, match, std::regex(R"(\nLid:\.+(\d+))")) ? std::stoi(match[1]) : 0;
}

int DemoLidOf(const std::string& node) {
  return LidOf(Madrigal("smpquery --fabric demo portinfo " + node +
                        (node.starts_with("node") ? " 1" : " 0")));
}

std::string LinkTrap(std::string_view time, const std::string& node) {
  return OpensmSays(time, fmt::format("Received Generic Notice type:1 num:128 (Link state change) "
                                      "Producer:2 (Switch) from LID:{}",
                                      DemoLidOf(node)));
}

TEST(OneStory, ACableIsPulledAndTheMasterKilledUnderTwoOpenSms) {
  DaemonProcess daemon("--fabric demo --sm none --monitor --counter-interval 1");
  OpenSm master(daemon, "-p 10", "node00001");
  ASSERT_TRUE(master.AwaitLog("SUBNET UP") && daemon.AwaitLog("monitor_sees"));
  OpenSm standby(daemon, "-p 5", "node00006",
                 "sminfo_polling_timeout 200\npolling_retry_number 3\n");
  ASSERT_TRUE(standby.AwaitLog("Entering STANDBY state"));
  const int lid = LidOf(daemon.Ours("smpquery portinfo node00003 1"));
  const std::string topology = WriteTestFile("fabric.topo", OutputOf(daemon.Ours("ibnetdiscover")));

  daemon.Ctl("link down leaf0001 2");
  ASSERT_TRUE(master.AwaitLog("Removed port"));
  // A job's retries take about half a second.
  const double failed_at =
      std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count() +
      0.5;
  std::string job;
  for (int rank = 0; rank < 16; ++rank)
    job += UcxRetries(failed_at, rank < 8 ? "node00004" : "node00005", rank % 8, lid);
  ASSERT_TRUE(daemon.AwaitLog("link_down"));
  master.process().Stop(SIGKILL);
  ASSERT_TRUE(standby.AwaitLog("SUBNET UP") && daemon.AwaitLog("manager_moved"));

  const std::string files =
      fmt::format("{} {} {}", WriteTestFile("job.out", job),
                  WriteTestFile("sm2.log", standby.Log()), WriteTestFile("sm1.log", master.Log()));
  // Either the daemon's log or a topology names the cable.
  for (const std::string& more :
       {WriteTestFile("daemon.log", daemon.process().ErrorsSoFar()), "--topology " + topology}) {
    const std::vector<std::string> headlines =
        Headlines(Analyse(fmt::format("{} {}", files, more)));
    ASSERT_GE(headlines.size(), 2U);
    EXPECT_THAT(
        headlines[0],
        ContainsRegex(
            "^error link_down: 16 ranks exceeded their retries towards node00003 mlx5_0 "
            "\\(LID [0-9]+\\), starting [0-9.]+ s after leaf0001 port 2, its link, went down$"));
    EXPECT_THAT(headlines[1],
                ContainsRegex("^error takeover: The standby manager on node00006 mlx5_0 .* took "
                              "over as master from the one on node00001 mlx5_0 at "));
  }
}

TEST(Causes, AFailureIsTiedOnlyIfThePlaceAndTheTimeFit) {
  const std::string sm = NodeRemoved("10:00:00", 44);
  const auto first = [&](double seconds, int lid) {
    return FirstOf({sm, UcxRetries(kTen + seconds, "gpu03", 0, lid)});
  };
  const std::string effect =
      "1 rank exceeded its retries towards node00003 mlx5_0 (LID 44), starting ";
  EXPECT_EQ(first(0.4, 44), effect + "0.4 s after it left the subnet");
  EXPECT_EQ(first(240, 44), effect + "4 min after it left the subnet");
  EXPECT_EQ(first(-8, 44), effect + "8 s before the logs show that it left the subnet");
  for (const auto& [seconds, lid] : {std::pair(400, 44), {-60, 44}, {1, 45}})
    EXPECT_EQ(first(seconds, lid), "node00003 mlx5_0 (LID 44) left the subnet") << seconds;
  EXPECT_THAT(Replayed({sm, UcxRetries(kTen + 1, "gpu03", 0, 45)}, ""),
              HasSubstr("this began 1 s after node00003 mlx5_0 (LID 44) left the subnet, but "
                        "nothing shows that the two are connected"));
}

TEST(Causes, ALinkIsDownForAsLongAsItsLogGoesOnAndFailuresThatOutlastItSaySo) {
  const std::string sm = NodeRemoved("10:00:00", 44);
  EXPECT_THAT(
      FirstOf({sm + OpensmSays("11:00:00", "SUBNET UP"), UcxRetries(kTen + 1800, "gpu03", 0, 44)}),
      HasSubstr("starting 30 min after"));
  EXPECT_THAT(
      FirstOf({sm + NodeRemoved("15:00:00", 44), UcxRetries(kTen + 18'001, "gpu03", 0, 44)}),
      HasSubstr("starting 1 s after"));
  std::string log =
      "Feb  3 10:00:00 a kernel: ib0: Port: 1 Link DOWN\nFeb  3 10:00:01 a kernel: ib0: Port: 1 "
      "Link ACTIVE\n";
  for (int minute = 0; minute < 60; ++minute)
    log += fmt::format("Feb  3 10:{:02}:05 a kernel: LNet: Timed out RDMA with 192.0.2.1@o2ib\n",
                       minute);
  EXPECT_EQ(FirstOf({log}),
            "RDMA with 192.0.2.1@o2ib timed out (60 like this), starting 5 s after ib0 port 1, the "
            "sender's own link, went down; it came back after 1 s, but the failures went on for 59 "
            "min more");
  EXPECT_THAT(FirstOf({std::regex_replace(log, std::regex("o2ib"), "tcp")}),
              StartsWith("ib0 port 1 went down"));
}

TEST(Echo, AnEventThatTwoFilesTellIsCountedOnce) {
  const auto slower = [](std::string_view time) {
    return fmt::format(
        "2026-03-09T{}.115Z link_slower a port 1 to b port 9 came back at 1xEDR, down from 4xEDR\n",
        time);
  };
  const std::string once = slower("06:20:05");
  const std::string twice = slower("06:20:00") + slower("06:20:40");
  EXPECT_THAT(FirstOf({once, slower("06:20:00")}), EndsWith("down from 4xEDR"));
  EXPECT_THAT(FirstOf({once, twice}), EndsWith("(2 like this)"));
  EXPECT_THAT(FirstOf({slower("06:20:00"), twice}), EndsWith("(2 like this)"));
  EXPECT_THAT(FirstOf({slower("06:20:00"), slower("07:20:00")}), EndsWith("(2 like this)"));
}

TEST(Causes, TheUptimesOfTwoHostsAreNotOneClock) {
  EXPECT_THAT(FirstOf({"cn3: [ 100.000000] infiniband mlx5_0: Port: 1 Link DOWN\ncn3: [ 90.000000] "
                       "LNet: Added LNI 192.0.2.3@o2ib\n"
                       "cn1: [ 100.400000] LNet: Timed out RDMA with 192.0.2.3@o2ib\n"}),
              EndsWith("and cn3 mlx5_0 port 1, its link, went down, in an order that is unknown"));
}

TEST(Outages, AManagersTimeoutsAreCountedWithTheNodeThatDidNotAnswer) {
  const auto timeout = [](std::string_view time, std::string_view route) {
    return OpensmSays(time, "ERR 5411: DR SMP Send completed with error (IB_TIMEOUT) -- dropping") +
           OpensmSays(
               time,
               fmt::format("Received SMP on a 2 hop path: Initial path = {}, Return path  = 0,0,0",
                           route));
  };
  const std::string sm = OpensmSays("09:00:00", "Setting IS_SM on port 0x0002c90300100001") +
                         timeout("10:00:00", "0,1,3,2,2") + timeout("10:00:00", "0,1,4,2,2") +
                         NodeRemoved("10:00:00", 44);
  const std::string daemon =
      "2026-02-03T10:00:20.000Z node_silent node00003 mlx5_0 has stopped answering, though a link "
      "is up\n";
  const std::string report = Replayed({sm, daemon}, DemoTopology());
  EXPECT_THAT(report, HasSubstr(" 1. error: node00003 mlx5_0 (on leaf0001 port 2) stopped "
                                "answering; 2 MADs that way got no response\n"));
  EXPECT_THAT(report, Not(HasSubstr(" 2. ")));
}

TEST(Outages, NodesThatAManagerLosesWithItsOwnPortHaveNotLeft) {
  const std::string report =
      Replayed({OpensmSays("10:00:00", "SM port is down") + NodeRemoved("10:00:00", 44)}, "");
  EXPECT_THAT(report,
              HasSubstr("its port was down at 10:00:00.000000, and lost sight of 1 node with it"));
  EXPECT_THAT(report, Not(HasSubstr("left the subnet")));
}

TEST(Outages, TrapsFromTwoSwitchesPointAtTheCableBetweenThem) {
  std::string log;
  for (const char* time : {"10:00:00", "10:00:10", "10:00:20", "10:00:30"})
    log += LinkTrap(time, "leaf0003") + LinkTrap(time, "spine0001");
  EXPECT_EQ(FirstOf({log}, DemoTopology()),
            "leaf0003 (4 times) and spine0001 (4 times) reported changes of a link that no log "
            "names; the two are joined by leaf0003 port 4 to spine0001 port 4");
  const std::string named =
      "2026-02-03T10:00:25.000Z link_flapped leaf0003 port 4 to spine0001 port 4 flapped 2 times\n";
  EXPECT_THAT(Replayed({log, named}, DemoTopology()), Not(HasSubstr("no log names")));
}

TEST(Managers, ATakeoverInTheManagersLogAndInItsSyslogIsOne) {
  const std::string report = Replayed({OpensmSays("09:00:00", "Entering STANDBY state") +
                                           OpensmSays("10:00:00", "Entering MASTER state"),
                                       "Feb  3 09:00:00 sm2 OpenSM[1]: Entering STANDBY state\nFeb "
                                       " 3 10:00:00 sm2 OpenSM[1]: Entering MASTER state\n"},
                                      "");
  EXPECT_THAT(report, HasSubstr("The standby manager on sm2 took over as master at 10:00:00"));
  EXPECT_EQ(CountOf(report, "took over"), 1U);
}

TEST(Clocks, TheYearDoesNotDependOnTheOrderOfTheFiles) {
  const auto ties = [](const std::string& one, const std::string& other) {
    for (const auto& logs : {std::vector{one, other}, {other, one}})
      EXPECT_THAT(FirstOf(logs), HasSubstr("starting 1 s after")) << logs[0];
  };
  const auto down = [](std::string_view stamp) {
    return fmt::format("{} cn3 kernel: infiniband mlx5_0: Port: 1 Link DOWN\n", stamp);
  };
  const auto failure = [](std::string_view stamp) {
    return fmt::format("{} cn3 kernel: LNet: Timed out RDMA with 192.0.2.1@o2ib\n", stamp);
  };
  const std::string calm = " cn3 kernel: ib0: renamed from ib1\n";
  ties("Feb  3 10:00:00" + calm + down("Nov 10 10:00:00"), failure("Nov 10 10:00:01"));
  ties("2026-01-03T10:00:00Z" + calm + down("2026-11-10T10:00:00Z"), failure("Nov 10 10:00:01"));
  ties("Mar  3 10:00:00" + calm + "Oct  3 10:00:00" + calm + down("Feb 10 10:00:00"),
       failure("2026-02-10T10:00:01Z"));
  ties("Feb 29 10:00:00" + calm + down("Mar  1 10:00:00"), failure("Mar  1 10:00:01"));
}

TEST(Clocks, AnEnvelopeOfTheSameInstantGivesItsZone) {
  const std::string report =
      Replayed({"2026-02-03T10:00:00.3Z stdout F " + NodeRemoved("13:00:00", 44),
                UcxRetries(kTen + 1, "gpu03", 0, 44)},
               "");
  EXPECT_THAT(report, HasSubstr("starting 1 s after"));
  EXPECT_THAT(report, Not(HasSubstr("Unsure")));
}

TEST(Clocks, LogsThatWereJoinedNewestFirstSpanAllTheirDays) {
  EXPECT_EQ(
      ReportOfText(
          "Feb  5 12:00:00 a kernel: Lustre: x\nFeb  3 12:00:00 a kernel: Lustre: x\n")["facts"]
                                                                                       ["time"],
      "Feb 3 12:00:00 to Feb 5 12:00:00 (2 days)");
}

TEST(Causes, AnErrorThatNoCableCausesIsNotTied) {
  const std::string job = std::regex_replace(UcxRetries(kTen + 1, "gpu03", 0, 44),
                                             std::regex("synd 0x15"), "synd 0x13");
  EXPECT_THAT(Replayed({NodeRemoved("10:00:00", 44), job}, ""), Not(HasSubstr(" after ")));
}

TEST(Causes, APeersAddressIsLearntFromItsOwnLog) {
  const std::string sm = NodeRemoved("10:00:00", 44);
  const std::string warning =
      "gpu03:41:42 [2] net_ib.cc:1 NCCL WARN NET/IB : Got completion from peer 192.0.2.7<401> with "
      "status=12 opcode=0 len=0 vendor err 129 (Recv)";
  EXPECT_THAT(FirstOf({sm, warning}), Not(HasSubstr("retries")));
  EXPECT_EQ(
      FirstOf({sm, "node00003:9:9 [0] NCCL INFO Bootstrap : Using ib0:192.0.2.7<0>\n" + warning}),
      "1 rank exceeded its retries towards node00003 (192.0.2.7), and it left the subnet, in an "
      "order that is unknown");
  EXPECT_THAT(FirstOf({sm, warning + " localGid fe80::1 remoteGidsfe80::2:c903:10:7"}),
              HasSubstr("towards node00003 mlx5_0 (192.0.2.7), and it left"));
  EXPECT_EQ(
      FirstOf({sm,
               "Feb  3 09:00:00 node00003 kernel: LNet: Added LNI 192.0.2.7@o2ib [8/256/0/180]\n",
               "Feb  3 10:00:57 oss1 kernel: LNetError: 1:0:(a.c:1:f()) Timed out RDMA with "
               "192.0.2.7@o2ib (57)\n"}),
      "RDMA with node00003 (192.0.2.7@o2ib) timed out, starting 57 s after it left the subnet");
}

TEST(Causes, TheSendersOwnLinkCountsButNotItsOtherAdapters) {
  const auto first = [](const std::string& change) {
    return FirstOf({"Feb  3 10:00:00 gpu03 kernel: " + change + "\n",
                    UcxRetries(kTen + 2, "gpu03.example.org", 0, 44)});
  };
  EXPECT_THAT(first("infiniband mlx5_0: Port: 1 Link DOWN"),
              EndsWith("starting 2 s after gpu03 mlx5_0 port 1, the sender's own link, went down"));
  EXPECT_EQ(first("infiniband mlx5_1: Port: 1 Link DOWN"), "gpu03 mlx5_1 port 1 went down");
  EXPECT_EQ(first("mlx5_core 0000:3b:00.0 ens1: Link down"), "gpu03 ens1 went down");
}

TEST(Causes, ASnapshotsTablesSayWhichLinksAreOnTheWay) {
  OutputOf(Madrigal("snapshot --fabric demo demo.snapshot"));
  const std::string job = UcxRetries(kTen + 1, "node00004", 0, DemoLidOf("node00003"));
  const std::string route = OutputOf(Madrigal("ibtracert --fabric demo node00004 node00003"));
  std::smatch uplink;
  ASSERT_TRUE(std::regex_search(route, uplink, std::regex(R"(leaf0002"\n\[(\d+)\])"))) << route;
  const std::string on_the_way = PortDown("10:00:00", 2, std::stoi(uplink[1]));
  EXPECT_THAT(FirstOf({on_the_way, job}, "--topology demo.snapshot"),
              EndsWith(", on the way there, went down"));
  EXPECT_THAT(FirstOf({on_the_way, job}, DemoTopology()), Not(HasSubstr("retries")));
  EXPECT_THAT(FirstOf({PortDown("10:00:00", 0, 3), job}, "--topology demo.snapshot"),
              Not(HasSubstr("retries")));
}

TEST(Outages, ACableThatTwoLogsAndBothItsEndsReportIsOneAndFlapsAreCounted) {
  const std::string up = OpensmSays(
      "10:00:20", "Switch 0x0002c90200400001 leaf0001 port 2 changed state from DOWN to INIT");
  const std::string sm = PortDown("10:00:00", 1, 2) + NodeRemoved("10:00:00", 44) + up;
  const std::string daemon =
      "2026-02-03T10:00:05.000Z link_down leaf0001 port 2 to node00003 mlx5_0 went down\n";
  const std::string cable = "leaf0001 port 2 to node00003 mlx5_0 went down; ";
  EXPECT_EQ(FirstOf({sm, daemon}), cable + "it came back after 20 s");
  EXPECT_EQ(FirstOf({sm + PortDown("11:00:00", 1, 2), daemon}),
            cable + "it was out 2 times in all");
}

TEST(Outages, EndWithEachEventThatSaysThatTheHostHasALinkAgain) {
  const std::string cable = "leaf1 port 2 to cn5 mlx5_0";
  const auto first_after = [&](const std::string& event) {
    return FirstOf({"2026-02-03T10:00:05.000Z link_down " + cable +
                    " went down\n2026-02-03T10:00:16.000Z " + event + "\n"});
  };
  for (const std::string& event : std::vector<std::string>{
           "link_slower " + cable + " came back at 4xSDR, down from 4xEDR",
           "link_slower " + cable + " flapped 2 times in 11 s, and is up at 4xSDR",
           "link_faster " + cable + " came back at 4xEDR, up from 4xSDR",
           "link_faster " + cable + " flapped 2 times in 11 s, and is up at 4xEDR",
           "link_moved cn5 mlx5_0 now leads to leaf1 port 3, in place of leaf1 port 2"})
    EXPECT_THAT(first_after(event), HasSubstr("it came back")) << event;
  for (const char* of_another_host :
       {"link_moved leaf1 port 2 now leads to cn6 mlx5_0, in place of cn5 mlx5_0",
        "link_slower leaf1 port 2 to cn6 mlx5_0 came back at 1xEDR, down from 4xEDR"})
    EXPECT_EQ(first_after(of_another_host), cable + " went down");
}

TEST(Outages, PlainOpenSmsRemovalIsALinkOnlyIfItsSwitchReportedOne) {
  const std::string trap = LinkTrap("09:59:59", "leaf0001");
  EXPECT_EQ(FirstOf({trap + NodeRemoved("10:00:00", 44)}, DemoTopology()),
            "leaf0001 port 2 to node00003 mlx5_0 went down");
  EXPECT_EQ(FirstOf({NodeRemoved("10:00:00", 44)}, DemoTopology()),
            "node00003 mlx5_0 (LID 44, on leaf0001 port 2) left the subnet");
}

TEST(Managers, TwoOnOneHostAreNoTakeoverAndSweepsWithoutRestAreAFinding) {
  EXPECT_THAT(Replayed({"Feb  3 09:00:01 sm1 OpenSM[1]: Entering STANDBY state\nFeb  3 09:00:02 "
                        "sm1 OpenSM[2]: Entering MASTER state\n"},
                       ""),
              Not(HasSubstr("took over")));
  std::string restless;
  std::string calm;
  for (int minute = 10; minute < 22; ++minute) {
    restless += OpensmSays(fmt::format("10:{}:00", minute), "SUBNET UP");
    calm += OpensmSays(fmt::format("{}:00:00", minute), "SUBNET UP");
  }
  EXPECT_EQ(FirstOf({restless}), "The manager made 12 heavy sweeps in 11 min");
  EXPECT_THAT(Replayed({calm}, ""), StartsWith("No findings. 12 records"));
}

TEST(Clocks, ALogWithNoZoneIsInThisMachinesAndAWrongZoneIsNoticed) {
  const std::vector<std::string> logs{NodeRemoved("12:00:00", 44),
                                      UcxRetries(kTen + 1, "gpu03", 0, 44)};
  const std::string right = Replayed(logs, "", "EET-2");
  EXPECT_THAT(right, HasSubstr("starting 1 s after"));
  EXPECT_THAT(
      right,
      HasSubstr("1.log has times with no zone. They are taken to be in this machine's, UTC+02:00"));
  const std::string wrong = Replayed(logs, "");
  EXPECT_THAT(wrong, Not(HasSubstr("starting")));
  EXPECT_THAT(wrong, HasSubstr("1.log and 2.log tell of one place 2 h apart"));
  EXPECT_THAT(Replayed({logs[0], UcxRetries(kTen, "gpu03", 0, 45)}, ""),
              HasSubstr("2.log ends 2 h before 1.log begins"));
  EXPECT_THAT(Replayed({logs[0], "[ 5.000000] ib0: post_send failed\n"}, ""),
              HasSubstr("2.log has no dates"));
}

std::string RecordTexts(const std::vector<std::string>& logs) {
  std::string texts;
  std::istringstream lines(Replayed(logs, "--records --json"));
  for (std::string line; std::getline(lines, line);)
    texts += json::parse(line)["text"].get<std::string>();
  return texts;
}

TEST(Clocks, RecordsAreMergedAcrossZonesAndANewYear) {
  EXPECT_EQ(
      RecordTexts({"Lustre: g\n",
                   "Dec 31 23:59:58 a kernel: Lustre: b\nJan  1 00:00:02 a kernel: Lustre: e\n",
                   "Jan  1 00:00:01 b kernel: Lustre: d\nJan  1 00:00:03 b kernel: Lustre: f\n",
                   "2027-01-01T00:59:57+01:00 c kernel: Lustre: a\n2026-12-31T19:00:00-05:00 c "
                   "kernel: Lustre: c\n"}),
      "abcdefg");
  EXPECT_EQ(RecordTexts(
                {"Jan  1 00:00:01 b kernel: Lustre: b\n", "Dec 31 23:59:58 a kernel: Lustre: a\n"}),
            "ab");
}

TEST(Clocks, ALeapDayIsKeptThoughNoYearIsKnown) {
  const auto span = [](const std::string& days) {
    return ReportOfText(std::regex_replace(days, std::regex(","),
                                           " 12:00:00 a kernel: Lustre: x\n"))["facts"]["time"];
  };
  EXPECT_EQ(span("Feb 28,Mar  1,"), "Feb 28 12:00:00 to Mar 1 12:00:00 (24 h)");
  EXPECT_EQ(span("Feb 28,Feb 29,Mar  1,"), "Feb 28 12:00:00 to Mar 1 12:00:00 (2 days)");
  EXPECT_EQ(span("Feb 28,Feb 29,"), "Feb 28 12:00:00 to Feb 29 12:00:00 (24 h)");
  EXPECT_EQ(span("Jan  2,Dec  1,"), "Jan 2 12:00:00 to Dec 1 12:00:00 (333 days)");
}

TEST(Names, EachLidGuidAndRouteGetsItsName) {
  const std::string text = fmt::format(
      "LID:{} GUID 0x2c90200400001 GID:fe80::2:c903:10:7 Initial path = 0,1,1, and 0x5 LID 999",
      DemoLidOf("node00005"));
  const std::string bound = OpensmSays("10:00:00", "Setting IS_SM on port 0x0002c90300100007");
  EXPECT_THAT(Replayed({bound + OpensmSays("10:00:01", text)}, "--records " + DemoTopology()),
              EndsWith(" (node00005 mlx5_0) GUID 0x2c90200400001 (leaf0001) GID:fe80::2:c903:10:7 "
                       "(node00003 mlx5_0) "
                       "Initial path = 0,1,1 (node00002 mlx5_0), and 0x5 LID 999\n"));
  const std::string timeout =
      "ibwarn: [1] mad_rpc: _do_madrpc failed; dport (DR path slid 0; dlid 0; 0,1,2)\n";
  EXPECT_THAT(FirstOf({timeout}, DemoTopology()),
              HasSubstr("0,1,2 (node00001 mlx5_0, if it begins at node00000 mlx5_0)"));
  EXPECT_THAT(FirstOf({"node00007: " + timeout}, DemoTopology()),
              HasSubstr("0,1,2 (node00007 mlx5_0)"));
  const std::string map = WriteTestFile("names", "0x0002c90200400001 \"rack7\"\n");
  EXPECT_THAT(FirstOf({PortDown("10:00:00", 1, 2)}, DemoTopology() + " --node-name-map " + map),
              StartsWith("rack7 port 2"));
}

TEST(Names, ATopologyOfAnotherSubnetIsNoticed) {
  const std::string log =
      OpensmSays("10:00:00", "Removed port with GUID:0x77 LID range [4, 4] of node:cn05 mlx5_0");
  const std::string report = Replayed({log}, DemoTopology());
  EXPECT_THAT(report, HasSubstr("error: cn05 mlx5_0 (LID 4) left the subnet"));
  EXPECT_THAT(report, HasSubstr("The topology has none of the GUIDs and hosts in the logs"));
}

TEST(SeveralFiles, EachKeepsItsFiguresAndOneWithNoRecordIsNoObstacle) {
  const std::string opensm = SamplePath("opensm/timeout.log");
  const std::string capture = SamplePath("pcap/rmpp.pcap");
  const json report = ReportOf({opensm, capture, WriteTestFile("empty", "")});
  for (const auto& [index, path] : {std::pair(0U, opensm), {1U, capture}}) {
    const json alone = ReportOf({path});
    EXPECT_EQ(report["files"][index]["file"], path);
    for (const char* key : {"format", "records", "mads"})
      EXPECT_EQ(report["files"][index][key], alone[key]);
  }
  EXPECT_EQ(report["records"], 17 + 14);
  EXPECT_THAT(FindingsOf(report, "not_examined"), StartsWith("empty: It is empty"));
  EXPECT_EQ(RunToEnd(Madrigal(fmt::format("replay {} no-such-file", opensm))).status, 1);
  EXPECT_EQ(RunToEnd(Madrigal(fmt::format("replay {0} {0}", opensm))).status, 2);
  const std::string topology = DemoTopology();
  EXPECT_EQ(
      RunToEnd(Madrigal(fmt::format("replay {} {} --html demo.topo", opensm, topology))).status, 2);
  EXPECT_EQ(RunToEnd(Madrigal(fmt::format("replay {} empty --html empty", opensm))).status, 2);
}

}  // namespace
}  // namespace madrigal::testing_support
