// Traces: written, run again and analysed.

#include <csignal>
#include <filesystem>

#include "madrigal/al/trace/trace.h"
#include "madrigal/test/interop/ibsim.h"
#include "madrigal/test/replay/helpers.h"
#include "madrigal/test/support/sa_helpers.h"

namespace madrigal::testing_support {
namespace {

namespace fs = std::filesystem;

std::string NewTrace() { return NewFolder() + "/run.trace"; }

// Returns how the recorded run went. `fabric` is its name, and any options for it alone.
Finished ExpectSameWhenRunAgain(const std::string& command, const std::string& fabric,
                                const CommandLine& environment = {},
                                const std::string& trace = NewTrace()) {
  Finished first =
      RunToEnd(environment + Madrigal(command + " --fabric " + fabric + " --trace " + trace));
  const Finished again = RunToEnd(Madrigal(command + " --fabric replay:" + trace));
  EXPECT_EQ(again.status, first.status) << command;
  EXPECT_TRUE(again.out == first.out) << command << ": " << FirstDifference(again.out, first.out);
  EXPECT_TRUE(first.err.ends_with(again.err) && again.err.empty() == (first.status == 0))
      << command << ":\n"
      << first.err << again.err;
  return first;
}

TEST(RunAgain, ALossyTablePrintsTheSameBytes) {
  for (int seed = 1; seed <= 5; ++seed) {
    const std::string trace = NewTrace();
    const Finished run = ExpectSameWhenRunAgain(
        "saquery -N", "sim:fat-tree:36:2 --sim-loss 10 --sim-seed " + std::to_string(seed), {},
        trace);
    EXPECT_EQ(CountOf(run.out, "NodeRecord dump"), 702U);
    EXPECT_TRUE(Contains(FindingsOf(Analyse(trace), "retries"), "simulated loss"));
  }
}

TEST(RunAgain, SuccessesAndFailuresOfEveryCommandRepeat) {
  for (const char* command :
       {"ibstat", "doctor", "smpquery portinfo 2 1", "smpquery -D nodedesc 0,1,3",
        "smpquery nodedesc 99", "smpquery -D nodeinfo 0,2", "smpquery switchinfo 1",
        "perfquery -a 2", "saquery --src-to-dst 1:14"}) {
    ExpectSameWhenRunAgain(command, "demo");
  }
  int failures = 0;
  for (int seed = 1; seed <= 12; ++seed) {
    const std::string fabric = "demo --sim-loss 70 --sim-seed " + std::to_string(seed);
    if (ExpectSameWhenRunAgain("saquery LR --from node00007", fabric).status != 0) ++failures;
  }
  EXPECT_TRUE(failures > 0 && failures < 12) << failures;
}

TEST(RunAgain, ARecordingFromIbsimOrADaemonNeedsNeither) {
  Ibsim ibsim;
  ibsim.StartOpenSm();
  for (const char* command :
       {"smpquery portinfo 2 1", "smpquery -t 50 nodeinfo 77", "saquery NR 2", "saquery -N"})
    ExpectSameWhenRunAgain(command, "rdma", ibsim.Attached({}));
  const DaemonProcess daemon("--fabric sim:fat-tree:8:2 --sim-loss 5");
  EXPECT_EQ(ExpectSameWhenRunAgain("saquery LR --from node00020", daemon.fabric()).status, 0);
}

TEST(RunAgain, WhatWasNotRecordedIsReportedAsSuch) {
  const std::string trace = NewTrace();
  OutputOf(Madrigal("smpquery --fabric demo nodeinfo 2 --trace " + trace));
  for (const char* command : {"smpquery nodeinfo 3", "smpquery portinfo 2", "saquery -N"}) {
    const Finished run = RunToEnd(Madrigal(command + (" --fabric replay:" + trace)));
    EXPECT_NE(run.status, 0);
    EXPECT_TRUE(Contains(run.err, "not in the recording")) << command;
  }
  EXPECT_TRUE(
      Contains(RunToEnd(Madrigal("ibstat --fabric replay:" + WriteTestFile("text", "hello"))).err,
               "is not a trace"));
  EXPECT_TRUE(
      Contains(RunToEnd(Madrigal("ibstat --fabric replay:" + trace + " --trace " + trace)).err,
               "overwrite"));
}

TEST(RunAgain, PnpEventsAndReportsComeWhenTheyDid) {
  const auto follow = [](const Fabric& fabric, const std::function<void(bool up)>& set_links) {
    std::string story;
    const Port port = Must(fabric.OpenPort({}, Host(5)));
    const PnpRegistration pnp = Must(PnpRegistration::Create(
        port.al(), [&](const PnpEvent& event) { story += ToString(event.type) + " "; }));
    const SaRegistration traps =
        Must(Must(port.OpenSaClient()).Subscribe(Trap::kPortOutOfService, [&](const Notice&) {
          story += "trap ";
        }));
    for (const bool up : {false, true}) {
      EXPECT_OK(fabric.loop().RunFor(3s));
      set_links(up);
    }
    EXPECT_OK(fabric.loop().RunFor(3s));
    return story;
  };
  const std::string trace = NewTrace();
  ASSERT_OK(trace::StartRecording(trace));
  const Fabric fabric = Must(Fabric::Open("demo"));
  const std::string story = follow(fabric, [&](bool up) {
    EXPECT_OK(Must(fabric.OpenSimulation()).SetLinkUp(Host(up ? 5 : 7), 1, false));
  });
  ASSERT_OK(trace::StopRecording());
  EXPECT_TRUE(story.ends_with("initial_state_done trap port_down ")) << story;
  EXPECT_EQ(follow(Must(Fabric::Open("replay:" + trace)), [](bool) {}), story);
  EXPECT_TRUE(Contains(FindingsOf(Analyse(trace), "port_or_manager_change"), "port down"));
}

TEST(RunAgain, PacedRequestsOfAManagerEndInTheOrderThatTheyDid) {
  const auto run = [](const std::string& name, const FabricOptions& options) {
    const Port port = Must(Must(Fabric::Open(name, options)).OpenPort({}, Host(1)));
    const SubnetManagerRole role = Must(port.TakeManagerRole());
    const SmpClient smp = Must(port.OpenSmpClient());
    std::vector<uint32_t> order;
    for (uint32_t index = 0; index < 60; ++index) {
      EXPECT_OK(smp.Get<PortInfo>(Lid{static_cast<uint16_t>(2 + index / 20)}, index % 20,
                                  [&order, index](const auto&) { order.push_back(index); }));
    }
    EXPECT_OK(smp.WaitForSends());
    return order;
  };
  const std::string path = NewTrace();
  ASSERT_OK(trace::StartRecording(path, {.selection = "mad:event"}));
  const std::vector<uint32_t> first = run("demo", {.faults = {.agent_delay = 100us}});
  ASSERT_OK(trace::StopRecording());
  EXPECT_EQ(run("replay:" + path, {}), first);
}

TEST(TraceFile, HoldsKeysOnlyWhenAskedAndThenForItsOwnerAlone) {
  const std::string trace = NewTrace();
  const std::string command =
      "smpquery --fabric demo -y 0x6b65796b65796b65 portinfo 2 --trace " + trace;
  OutputOf(Madrigal(command));
  EXPECT_EQ(CountOf(ReadWholeFile(trace), "keykeyke"), 0U);
  OutputOf(Madrigal(command + " --trace-keys"));
  EXPECT_GT(CountOf(ReadWholeFile(trace), "keykeyke"), 0U);
  EXPECT_EQ(fs::status(trace).permissions(), fs::perms{0600});
}

TEST(TraceFile, ReadsUpToWhereACrashCutItShort) {
  const std::string trace = NewTrace();
  OutputOf(Madrigal("smpquery --fabric demo nodeinfo 2 --trace " + trace));
  const std::string whole = ReadWholeFile(trace);
  const int all = Analyse(trace)["records"];
  int before = -1;
  for (size_t size = 1000; size < whole.size(); size += whole.size() / 7) {
    const json report = Analyse(WriteTestFile("cut", whole.substr(0, size)));
    EXPECT_GT(report["records"], std::exchange(before, report["records"].get<int>()));
    EXPECT_LT(report["records"], all);
    EXPECT_TRUE(Contains(FindingsOf(report, "incomplete"), "has no end"));
    EXPECT_EQ(FindingsOf(report, "leak"), "");
  }
  std::string newer = whole;
  newer[8] = 2;
  EXPECT_TRUE(
      Contains(RunToEnd(Madrigal("replay " + WriteTestFile("newer", newer))).err, "version 2"));
}

TEST(TraceFile, StaysWithinItsSizeAndCountsWhatRotationTook) {
  const std::string whole = NewTrace();
  const std::string capped = NewTrace();
  const std::string command =
      "saquery LR --fabric sim:fat-tree:100:2 --from node00600 --sim-loss 20 --trace ";
  OutputOf(Madrigal(command + whole));
  OutputOf(Madrigal(command + capped + " --trace-size 1"));
  ASSERT_GT(fs::file_size(whole), 1U << 20);
  EXPECT_LE(fs::file_size(capped) + fs::file_size(capped + ".1"), 1U << 20);
  const json report = Analyse(capped);
  std::string lost = SplitWords(FindingsOf(report, "incomplete")).at(0);
  std::erase(lost, ',');
  EXPECT_EQ(report["records"].get<int>() + std::stoi(lost), Analyse(whole)["records"]);
  EXPECT_TRUE(
      Contains(RunToEnd(Madrigal("saquery LR --fabric replay:" + capped)).err, "--trace-size"));
}

TEST(TraceFile, ReplacesNothingButItself) {
  const std::string trace = NewTrace();
  const std::string link = NewTrace();
  const std::string query = "smpquery --fabric demo nodeinfo 2 --trace ";
  OutputOf(Madrigal(query + trace + ".1"));
  const std::string other = ReadWholeFile(trace + ".1");
  OutputOf(CommandLine{"env", "MADRIGAL_TRACE="} + Madrigal(query + trace));
  const std::string own = ReadWholeFile(trace);
  EXPECT_EQ(Analyse(trace)["mads"], Analyse(trace + ".1")["mads"]);
  const std::array slips{"smpquery --trace " + trace,
                         query + trace + " --node-name-map " + trace + ".1",
                         "ibstat --fabric replay:" + trace + ".1 --trace " + trace};
  for (const std::string& slip : slips) EXPECT_NE(RunToEnd(Madrigal(slip)).status, 0) << slip;
  EXPECT_TRUE(ReadWholeFile(trace) == own);

  fs::remove(link);
  fs::create_symlink(trace, link);
  OutputOf(Madrigal("saquery LR --fabric sim:fat-tree:80:2 --sim-loss 20 --trace-size 1 --trace " +
                    link));
  EXPECT_LE(fs::file_size(trace), 1U << 19);
  EXPECT_TRUE(Contains(FindingsOf(Analyse(link), "incomplete"), "lost to rotation"));
  EXPECT_TRUE(ReadWholeFile(trace + ".1") == other);
}

TEST(RunAgain, ARecordingCannotSendEscapesToTheTerminal) {
  const std::string trace = NewTrace();
  OutputOf(Madrigal("ibstat --fabric demo --trace " + trace));
  std::string bytes = ReadWholeFile(trace);
  for (size_t at = bytes.find("sim0"); at != std::string::npos; at = bytes.find("sim0", at))
    bytes.replace(at, 4, "\x1b[2J");
  EXPECT_TRUE(OutputOf(Madrigal("ibstat --fabric replay:" + WriteTestFile("escapes", bytes)))
                  .starts_with("CA '?[2J'"));
}

TEST(RunAgain, AnAdapterThatCannotExistCountsAsDamage) {
  const std::string trace = NewTrace();
  OutputOf(Madrigal("smpquery --fabric demo nodeinfo 2 --trace " + trace));
  std::string bytes = ReadWholeFile(trace);
  const std::string port = std::string("InfiniBand\4\5\1") + '\0';  // Active, up, and LID 1.
  ASSERT_TRUE(Contains(bytes, port));
  for (size_t at = bytes.find(port); at != std::string::npos; at = bytes.find(port, at + 1))
    bytes[at + port.size()] = 100;  // Its LMC.
  const std::string damaged = WriteTestFile("lmc", bytes);
  const Finished run = RunToEnd(Madrigal("smpquery nodeinfo 2 --fabric replay:" + damaged));
  EXPECT_NE(run.status, 0);
  EXPECT_TRUE(Contains(run.err, "is not the whole recording")) << run.err;
  EXPECT_GT(Analyse(damaged)["damaged"], 0);
}

TEST(TraceFile, AKilledDaemonsTraceShowsItsClientsTimeout) {
  const std::string trace = NewTrace();
  DaemonProcess daemon("--fabric demo --trace " + trace);
  RunToEnd(daemon.Stock("smpquery -t 200 nodeinfo 99"));
  ASSERT_TRUE(WaitFor([&] { return !FindingsOf(Analyse(trace), "unanswered").empty(); }));
  daemon.process().Stop(SIGKILL);
  EXPECT_TRUE(Contains(FindingsOf(Analyse(trace), "unanswered"), "no route to that LID"));
}

TEST(OwnTrace, APlantedLeakIsFoundAndNothingElseIs) {
  const std::string trace = NewTrace();
  Av forgotten;
  ASSERT_OK(trace::StartRecording(trace));
  {
    const Port port = Must(Must(Fabric::Open("demo")).OpenPort());
    const Av given_back = Must(port.pd().CreateAv({.lid = Lid{2}}));
    forgotten = Must(port.pd().CreateAv({.lid = Lid{3}}));
    EXPECT_OK(Must(port.OpenSaClient()).GetTable<NodeRecord>());
  }
  ASSERT_OK(trace::StopRecording());
  const json report = Analyse(trace);
  ASSERT_EQ(report["findings"].size(), 1U) << report.dump(1);
  const std::string leak = FindingsOf(report, "leak");
  EXPECT_TRUE(leak.starts_with("1 object ")) << leak;
  EXPECT_TRUE(Contains(leak, "keeps 1 reference"));
  const std::string name = SplitWords(leak.substr(leak.find('\n') + 1)).at(0);
  EXPECT_TRUE(name.starts_with("Av#")) << name;
  EXPECT_TRUE(Contains(OutputOf(Madrigal("replay --calls --object " + name + " " + trace)),
                       "create object=" + name));
}

TEST(OwnTrace, APlantedLostResponseIsFoundWithWhereItWasLost) {
  const std::string trace = NewTrace();
  ASSERT_OK(trace::StartRecording(trace));
  {
    const Fabric fabric = Must(Fabric::Open("demo"));
    const Port port = Must(fabric.OpenPort({}, Host(5)));
    const SmpClient smp = Must(port.OpenSmpClient({.send = {.retries = 0}}));
    EXPECT_OK(smp.Get<NodeInfo>(Lid{2}));
    ASSERT_OK(smp.Get<SwitchInfo>(Lid{2}, 0, [](const absl::StatusOr<SwitchInfo>&) {}));
    ASSERT_OK(
        Must(fabric.OpenSimulation()).SetFaults({.loss_percent = 100}));  // The request is past.
    ASSERT_OK(fabric.loop().RunFor(1s));
  }
  ASSERT_OK(trace::StopRecording());
  const json report = Analyse(trace);
  EXPECT_EQ(report["mads"]["sent"], 2);
  EXPECT_EQ(report["mads"]["matched"], 1);
  EXPECT_EQ(report["mads"]["timed_out"], 1);
  const std::string finding = FindingsOf(report, "unanswered");
  EXPECT_TRUE(finding.starts_with("1 request got no response from LID 2: Get(SwitchInfo)"))
      << finding;
  EXPECT_TRUE(Contains(finding, "dropped at 'node00005 mlx5_0'"));
}

TEST(OwnTrace, ARequestKnownToBeLostIsFoundThoughTheTraceEndsBeforeItsTimeout) {
  const std::string trace = NewTrace();
  ASSERT_OK(trace::StartRecording(trace));
  const Fabric fabric = Must(Fabric::Open("demo"));
  const Port port = Must(fabric.OpenPort());
  const SmpClient smp = Must(port.OpenSmpClient({.send = {.timeout = 1s}}));
  const auto ignore = [](const absl::StatusOr<NodeInfo>&) {};
  ASSERT_OK(smp.Get<NodeInfo>(Lid{99}, 0, ignore));
  ASSERT_OK(fabric.loop().RunFor(500ms));
  ASSERT_OK(smp.Get<NodeInfo>(Lid{2}, 0, ignore));
  ASSERT_OK(trace::StopRecording());
  const json report = Analyse(trace);
  EXPECT_EQ(report["mads"]["timed_out"], 0);
  const std::string finding = FindingsOf(report, "unanswered");
  EXPECT_TRUE(finding.starts_with("1 request got no response from LID 99")) << finding;
  EXPECT_TRUE(Contains(finding, "no route to that LID"));
  EXPECT_TRUE(FindingsOf(report, "pending").starts_with("1 request had no response yet"));
}

TEST(OwnTrace, TheTextOfOneComponentAloneIsKnownAsOurs) {
  for (const std::string component : {"al", "mad", "smi", "ca"}) {
    const Finished run = RunToEnd(CommandLine{"MADRIGAL_TRACE=" + component} +
                                  Madrigal("smpquery --fabric demo nodeinfo 2"));
    EXPECT_EQ(Analyse(WriteTestFile("printed", run.err))["format"], "madrigal-text") << component;
  }
}

TEST(OwnTrace, ACleanRunHasNoFindingInEitherForm) {
  const std::string trace = NewTrace();
  OutputOf(Madrigal("saquery --fabric demo -N --trace " + trace));
  EXPECT_EQ(Analyse(trace)["findings"], json::array());
  const Finished printed =
      RunToEnd(CommandLine{"MADRIGAL_TRACE=all:reference"} + Madrigal("saquery --fabric demo -N"));
  const json report = Analyse(WriteTestFile("printed", printed.err));
  EXPECT_EQ(report["format"], "madrigal-text");
  EXPECT_EQ(report["objects"], Analyse(trace)["objects"]);
  EXPECT_EQ(report["findings"], json::array());
}

}  // namespace
}  // namespace madrigal::testing_support
