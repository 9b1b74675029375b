// The programs in each release's package work with ours, whichever of them is the daemon.

#include <nlohmann/json.hpp>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/fabric.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {
namespace {

// Their output depends on nothing but the fabric.
constexpr std::array kSteadyCommands{"ibstat",
                                     "smpquery portinfo 2 1",
                                     "smpquery -D nodeinfo 0,1,3",
                                     "saquery -N",
                                     "saquery LR",
                                     "iblinkinfo -l",
                                     "ibtracert 1 14"};

class ReleasedPackage : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const auto package = CorpusPath("releases/madrigal_" + GetParam() + "_amd64.deb");
    if (!package) GTEST_SKIP() << "needs the corpus";
    if (OutputOf({"uname", "-m"}) != "x86_64\n") GTEST_SKIP() << "needs x86-64";
    OutputOf({"dpkg-deb", "--extract", *package, folder_});
    ASSERT_TRUE(Contains(OutputOf({theirs, "--version"}), GetParam()));
  }

  DaemonProcess StartTheirDaemon() const {
    return DaemonProcess("--fabric demo", {}, NewFolder() + "/socket", theirs + "d");
  }

  static CommandLine On(const std::string& fabric, const std::string& program,
                        const std::string& words) {
    return CommandLine{program, "--fabric", fabric} + SplitWords(words);
  }

  // `program` uses `daemon` as it uses a daemon of its own release.
  static void ExpectCommandsWork(const std::string& program, const DaemonProcess& daemon) {
    const auto output_of = [&](const std::string& words) {
      return OutputOf(On(daemon.fabric(), program, words));
    };
    for (const std::string words : kSteadyCommands)
      EXPECT_EQ(output_of(words), OutputOf(On("demo", program, words))) << words;
    EXPECT_TRUE(Contains(output_of("events -n 6"), "port_active sim0 port 1 lid 1 sm_lid 1"));
    EXPECT_TRUE(Contains(output_of("ctl status"), "sim0 port 1, Active"));
    EXPECT_TRUE(Contains(output_of("ctl clients"), "madrigal"));
    output_of("ctl counter leaf0000 1 symbol_errors 77");
    EXPECT_TRUE(Contains(output_of("perfquery 2 1"), ".77\n"));
    output_of("ctl silence leaf0000");
    EXPECT_TRUE(Contains(RunToEnd(On(daemon.fabric(), program, "smpquery -t 20 nodeinfo 2")).err,
                         "no response from LID 2"));
  }

  // The 'exec' of each release loads the libibumad of that release.
  void ExpectLibibumadWorks(const std::string& program, const DaemonProcess& daemon) const {
    for (const std::string words : {"smpquery portinfo 2 1", "saquery LR", "ibtracert 1 14"}) {
      const CommandLine stock =
          CommandLine{"LD_LIBRARY_PATH=" + PeerPath("libraries")} +
          On(daemon.fabric(), program, "exec -- " + PeerPath("usr/sbin") + "/" + words);
      EXPECT_EQ(OutputOf(stock), OutputOf(On("demo", theirs, words))) << words;
    }
  }

  // A lossy run that `writer` records is explained and run again by `reader`.
  static void ExpectTraceIsRead(const std::string& writer, const std::string& reader) {
    const std::string trace = NewFolder() + "/lossy.trace";
    const std::string recorded =
        OutputOf(On("demo", writer, "ibtracert 1 14 --sim-loss 5 --sim-seed 3 --trace " + trace));
    EXPECT_EQ(OutputOf(On("replay:" + trace, reader, "ibtracert 1 14")), recorded);
    const auto report_of = [&](const std::string& program) {
      return nlohmann::json::parse(OutputOf({program, "replay", "--json", trace}));
    };
    const nlohmann::json report = report_of(reader);
    EXPECT_GT(report["mads"]["retries"], 0);
    EXPECT_EQ(report, report_of(writer));
  }

 private:
  const std::string folder_ = NewFolder();

 protected:
  const std::string theirs = folder_ + "/usr/bin/madrigal";
  const std::string ours = DataPath("tools/madrigal");
};

TEST_P(ReleasedPackage, ItsCommandWorksOnOurDaemon) {
  ExpectCommandsWork(theirs, DaemonProcess("--fabric demo"));
}

TEST_P(ReleasedPackage, OurCommandWorksOnItsDaemon) {
  ExpectCommandsWork(ours, StartTheirDaemon());
}

TEST_P(ReleasedPackage, OurTopAndEventsSweepForThemselvesOnItsDaemon) {
  const DaemonProcess daemon = StartTheirDaemon();
  EXPECT_TRUE(Contains(OutputOf(daemon.Ours("top --interval 0.01")), "32 links over 0.01 s: none"));
  EXPECT_TRUE(Contains(OutputOf(daemon.Ours("events --traps -n 6")), "initial_state_done"));
}

TEST_P(ReleasedPackage, WeRunItsRecordingOfEventsAgain) {
  const std::string trace = NewFolder() + "/events.trace";
  OutputOf(On("demo", theirs, "events --traps -n 6 --trace " + trace));
  EXPECT_TRUE(
      Contains(OutputOf(On("replay:" + trace, ours, "events --traps -n 6")), "initial_state_done"));
}

TEST_P(ReleasedPackage, ItsLibibumadWorksOnOurDaemon) {
  ExpectLibibumadWorks(theirs, DaemonProcess("--fabric demo"));
}

TEST_P(ReleasedPackage, OurLibibumadWorksOnItsDaemon) {
  ExpectLibibumadWorks(ours, StartTheirDaemon());
}

TEST_P(ReleasedPackage, WeReadItsTraces) { ExpectTraceIsRead(theirs, ours); }

TEST_P(ReleasedPackage, WeRunItsSweepsAgain) {
  const std::string trace = NewFolder() + "/sweep.trace";
  for (const std::string words : {"iblinkinfo", "ibqueryerrors --data", "check --interval 0.01"}) {
    for (const std::string loss : {"0", "10", "20", "30"}) {
      const Finished first =
          RunToEnd(On("demo", theirs, words) + CommandLine{"--sim-loss", loss, "--trace", trace});
      const Finished again = RunToEnd(On("replay:" + trace, ours, words));
      EXPECT_EQ(again.status, first.status) << words << " " << loss << again.err;
      if (words != "iblinkinfo" && loss != "0")
        continue;  // What we say of loss has been corrected.
      // The check now ends by saying what it left out, which is all that the release did not ask.
      EXPECT_EQ(again.out.substr(0, again.out.find("not checked, since")), first.out)
          << words << " " << loss;
    }
  }
}

TEST_P(ReleasedPackage, WeRunItsCheckFromALimitedMemberAgain) {
  const DaemonProcess daemon("--fabric demo");
  const Port port = Must(Must(Fabric::Open(daemon.fabric())).OpenPort());
  const SmpClient smp = Must(port.OpenSmpClient());
  PKeyTable limited;
  limited.Put(0, 0x7FFF);
  for (const Lid lid : {Lid{1}, Lid{2}}) ASSERT_OK(smp.Set(lid, 0, limited));
  const std::string trace = NewFolder() + "/limited.trace";
  const std::string words = "check --interval 0.01 -t 100";
  const Finished first = RunToEnd(On(daemon.fabric(), theirs, words + " --trace " + trace));
  const Finished again = RunToEnd(On("replay:" + trace, ours, words));
  EXPECT_EQ(again.status, first.status) << again.err;
  for (const Finished& run : {first, again})
    EXPECT_TRUE(Contains(run.out, "no response from LID 2")) << run.out;
}

TEST_P(ReleasedPackage, ItReadsOurTraces) { ExpectTraceIsRead(ours, theirs); }

// A daemon without Cancel keeps the requests until their timeout, which is longer than all the
// tries of the last request. That request must wait for its turn before its own timeout starts.
TEST_P(ReleasedPackage, RequestsCancelledOnItsDaemonGetNoHealthyNodeBlamed) {
  const DaemonProcess daemon = StartTheirDaemon();
  const Port port = Must(Must(Fabric::Open(daemon.fabric())).OpenPort());
  const SmpClient smp = Must(port.OpenSmpClient({.send = {.timeout = 500ms, .retries = 0}}));
  const SmpClient other = Must(port.OpenSmpClient(
      {.send = {.timeout = 2s}, .in_flight_max = 256, .in_flight_per_target_max = 0}));
  for (int count = 0; count < 256; ++count)
    ASSERT_OK(other.Get<NodeInfo>(Lid{99}, 0, [](const absl::StatusOr<NodeInfo>&) {}));
  ASSERT_OK(other.Destroy());
  EXPECT_OK(smp.Get<NodeInfo>(Lid{2}));
}

INSTANTIATE_TEST_SUITE_P(Each, ReleasedPackage, testing::Values("1.0.0"));

}  // namespace
}  // namespace madrigal::testing_support
