// A snapshot's twin against the fabric that it was taken from.

#include <regex>

#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/test/operation/shell.h"
#include "madrigal/test/samples/samples.h"
#include "madrigal/test/support/sa_helpers.h"
#include "madrigal/test/support/tapped_fabric.h"

namespace madrigal::testing_support {
namespace {

// The lines of findings and their ports.
std::string FindingsOf(const std::string& fabric, const std::string& options = "") {
  const Finished run = RunScript("madrigal check -t 20 " + options + " --fabric " + fabric +
                                 " | grep -v '^not checked'");
  return run.out;
}

std::string KindsIn(const std::string& findings) {
  return std::regex_replace(findings, std::regex("((warning|error): \\w+).*|    .*"), "$1");
}

struct Scenario {
  const char* name;
  const char* steps;
  const char* finding;
};

class TwinOfAFaultyFabric : public testing::TestWithParam<Scenario> {};

TEST_P(TwinOfAFaultyFabric, HasTheSameFindingsAndSoHasTheAnonymousOne) {
  const DaemonProcess daemon("--fabric demo");
  daemon.Ctl("script " + WriteTestFile("steps", GetParam().steps));
  const auto live = [&] { return FindingsOf(daemon.fabric(), "--interval 0.001"); };
  // The manager sweeps in real time.
  ASSERT_TRUE(WaitFor([&] {
    return Contains(live(), GetParam().finding) && !Contains(live(), "port_state");
  })) << live();
  OutputOf(daemon.Ours("snapshot -t 20 plain.snapshot"));
  OutputOf(daemon.Ours("snapshot -t 20 --anonymize anonymous.snapshot"));
  const std::string expected = live();
  EXPECT_EQ(FindingsOf("sim:plain.snapshot"), expected);
  EXPECT_EQ(KindsIn(FindingsOf("sim:anonymous.snapshot")), KindsIn(expected));
}

INSTANTIATE_TEST_SUITE_P(
    , TwinOfAFaultyFabric,
    testing::Values(
        Scenario{"Healthy", "", "no fault found"},
        Scenario{"SlowCable", "link width leaf0001 3 1x", "link_rate"},
        Scenario{"FullCounter",
                 "counter set leaf0002 1 link_downs 255\nquirk add leaf0002 no-extended-counters",
                 "counter_saturated"},
        Scenario{"SilentHost", "silence node00005", "no_answer"},
        Scenario{"SilentSpine", "silence spine0001", "no_answer"},
        Scenario{"LostAttribute", "attribute loss leaf0003 PortCounters 100", "no_answer"},
        Scenario{"DuplicateLid", "lid set node00003 14", "duplicate_lid"},
        Scenario{"NoManager", "manager stop", "manager"}),
    [](const auto& each) { return each.param.name; });

TEST(Snapshot, OfATwinIsTheSameFabricAgain) {
  const std::string partitions = SamplePath("partitions/partitions.conf");
  OutputOf(Script("madrigal snapshot --smkey 1 first --sim-partitions " + partitions +
                  " && madrigal snapshot --fabric sim:first second"));
  for (const std::string command :
       {"iblinkinfo", "saquery LFTR", "saquery PKTR", "saquery PKTR 14", "saquery SL2VL",
        "saquery VLAR", "saquery -g", "saquery SWIR", "ibstat"}) {
    EXPECT_EQ(OutputOf(Script("madrigal " + command + " --fabric sim:second")),
              OutputOf(Script(fmt::format("madrigal {} --sim-partitions {}", command, partitions))))
        << command;
  }
}

TEST(Snapshot, SendsOnlyGetsAndHoldsNoKey) {
  const DaemonProcess daemon("--fabric demo");
  constexpr uint64_t kKey = 0x5345'4352'4554'4B59;  // "SECRETKY".
  const Port port = Must(Must(Fabric::Open(daemon.fabric())).OpenPort());
  const SmpClient smp = Must(port.OpenSmpClient());
  PortInfo info = Must(smp.Get<PortInfo>(Lid{14}));
  ASSERT_OK(smp.Set(
      Lid{14}, 0,
      info.Set(PortInfo::kState, {}).Set(PortInfo::kPhysicalState, {}).Set(PortInfo::kMKey, kKey)));
  ASSERT_EQ(Must(smp.Get<PortInfo>(Lid{14})).Get(PortInfo::kMKey), kKey);
  const std::string bytes =
      OutputOf(ScriptOn(daemon, "madrigal snapshot --trace run.trace - | gunzip"));
  EXPECT_TRUE(Contains(bytes, "node00007"));
  EXPECT_EQ(bytes.find("SECRETKY"), std::string::npos);
  const std::string mads = OutputOf(Script("madrigal replay --records run.trace"));
  EXPECT_TRUE(Contains(mads, "sent Get(P_KeyTable)"));
  EXPECT_EQ(CountOf(mads, "sent ") - CountOf(mads, "sent Get"), 0U);
}

TEST(Snapshot, AnAnonymousOneHasNoneOfTheNamesOrGuids) {
  const std::string bytes = OutputOf(Script("madrigal snapshot --anonymize - | gunzip"));
  const SubnetMap map = Must(Must(Must(Fabric::Open("demo")).OpenPort()).Discover());
  for (const SubnetNode& node : map.nodes) {
    EXPECT_EQ(bytes.find(internal::Words(node.description)[0]), std::string::npos);
    for (const Guid guid : {node.guid, node.ports[node.is_switch() ? 0 : 1].guid}) {
      const auto little = std::bit_cast<std::array<char, 8>>(guid);
      EXPECT_EQ(bytes.find(std::string(little.begin(), little.end())), std::string::npos);
      EXPECT_EQ(bytes.find(std::string(little.rbegin(), little.rend())), std::string::npos);
    }
  }
  EXPECT_EQ(CountOf(bytes, " hca1"), 8U);
}

TEST(Snapshot, NamesWhatItCouldNotReadAndTheTwinWithholdsThat) {
  const DaemonProcess daemon("--fabric demo");
  daemon.Ctl("attribute loss node00007 PKeyTable 100");
  daemon.Ctl("silence node00005");
  const Finished run = RunToEnd(daemon.Ours("snapshot -t 20 part.snapshot"));
  EXPECT_EQ(run.status, 0);
  EXPECT_TRUE(Contains(run.err, "P_KeyTable"));
  EXPECT_NE(RunScript("madrigal smpquery pkeys 14 --fabric sim:part.snapshot").status, 0);
  EXPECT_EQ(RunScript("madrigal smpquery portinfo 14 --fabric sim:part.snapshot").status, 0);
  EXPECT_TRUE(Contains(RunScript("madrigal ibstat --from nobody --fabric sim:part.snapshot").err,
                       "is called 'nobody'"));
}

// Hosts 1, 4 and 7 are in a group. Returns the twin's name.
std::string SaveFabricWithAGroup(const std::string& steps = "") {
  const DaemonProcess daemon("--fabric demo");
  std::vector<Port> ports;
  std::vector<Membership> memberships;
  for (const uint64_t host : {1, 4, 7}) {
    ports.push_back(Must(Must(Fabric::Open(daemon.fabric())).OpenPort({}, Host(host))));
    memberships.push_back(Must(Must(ports.back().OpenSaClient()).Join(GroupQuery(1))));
    EXPECT_OK(memberships.back().Wait());
  }
  daemon.Ctl("script " + WriteTestFile("steps", steps));
  OutputOf(ScriptOn(daemon, "madrigal snapshot -t 20 - | gunzip >groups.snapshot"));
  return "sim:" + TestFolder() + "/groups.snapshot";
}

TEST(Twin, KeepsThePathsAndTreesThatCrossASilentSwitch) {
  for (const std::string spine : {"spine0000", "spine0001"}) {
    const TappedFabric twin(SaveFabricWithAGroup("silence " + spine));
    const SaClient sa = Must(twin.port.OpenSaClient());
    for (const Lid lid : {Lid{13}, Lid{14}}) {
      EXPECT_OK(sa.Get(SaQuery<PathRecord>()
                           .Where(PathRecord::kSourceLid, Lid{1})
                           .Where(PathRecord::kDestinationLid, lid)));
    }
    const std::vector<MulticastForwardingRecord> trees =
        Must(sa.GetTable<MulticastForwardingRecord>());
    ASSERT_OK(twin.simulation.SetLinkUp(Host(2), 1, false));
    twin.Settle();
    EXPECT_TRUE(Must(sa.GetTable<MulticastForwardingRecord>()) == trees) << spine;
  }
}

TEST(Twin, RoutesASwitchWhoseOnlyTrunksWereInInitOnceTheyComeUp) {
  OutputOf(Script(
      R"(madrigal iblinkinfo -l | sed -E '/leaf0003.*spine|spine.*leaf0003/s/Active/Initialize/' >listing)"));
  const TappedFabric twin("sim:" + TestFolder() + "/listing");
  const SmpClient smp = Must(twin.port.OpenSmpClient());
  EXPECT_FALSE(smp.Get<NodeInfo>(Lid{14}).ok());
  ASSERT_OK(twin.simulation.SetLinkUp(Host(2), 1, false));
  twin.Settle();
  EXPECT_OK(smp.Get<NodeInfo>(Lid{14}));
}

TEST(Twin, KeepsAGroupsMembersWhileTheirCableIsOut) {
  const TappedFabric twin(SaveFabricWithAGroup());
  const SaClient sa = Must(twin.port.OpenSaClient({.sm_key = kTrustedKey}));
  for (const auto& [is_up, count] : {std::pair(true, 3U), {false, 2U}, {true, 3U}}) {
    ASSERT_OK(twin.simulation.SetLinkUp(Host(4), 1, is_up));
    twin.Settle();
    EXPECT_EQ(Must(sa.GetTable<McMemberRecord>()).size(), count);
  }
}

TEST(Snapshot, OfVersionOneStillOpensWhole) {
  const std::string fabric = " --fabric sim:" + SamplePath("snapshot/version-1.snapshot");
  for (const auto& [command, text] :
       {std::pair("perfquery 2 2", "SymbolErrorCounter:..............41"),
        {"smpquery pkeys 3", "0x7fff 0x8010"},
        {"iblinkinfo", "Could be 4X"},
        {"saquery -g", "ff15::77"},
        {"ibtracert 1 14", "node00007"}}) {
    const Finished run = RunScript("madrigal " + std::string(command) + fabric);
    EXPECT_TRUE(Contains(run.out, text));
    EXPECT_EQ(run.err, "");
  }
}

TEST(Snapshot, ThatIsCutDamagedOrFromALaterVersionIsRefused) {
  const std::string packed = ReadWholeFile(SamplePath("snapshot/version-1.snapshot"));
  const std::string bytes =
      OutputOf(Script("gunzip <" + SamplePath("snapshot/version-1.snapshot")));
  const std::pair<std::string, const char*> cases[] = {
      {packed.substr(0, packed.size() / 2), "cut short"},
      {std::string(packed).replace(packed.size() - 8, 4, "oops"), "damaged"},
      {bytes.substr(0, bytes.size() - 1), "cut short"},
      {std::string(bytes).replace(8, 1, "\2"), "a snapshot of version 2"}};
  for (const auto& [text, cause] : cases) {
    const Finished run = RunScript("madrigal check --fabric sim:" + WriteTestFile("bad", text));
    EXPECT_TRUE(Contains(run.err, cause));
    EXPECT_EQ(run.status, 2);
  }
}

}  // namespace
}  // namespace madrigal::testing_support
