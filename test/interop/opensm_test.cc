// Unmodified OpenSM and osmtest on the daemon's embedded fabric.

#include "madrigal/test/interop/opensm.h"

#include <csignal>

#include <fmt/format.h>

#include "madrigal/test/interop/ibsim.h"
#include "madrigal/test/support/sa_helpers.h"

namespace madrigal::testing_support {
namespace {

using Numbers = std::vector<uint64_t>;
constexpr const char* kColdTree = "--fabric sim:fat-tree:36:2 --sm none";

void ExpectCleanBringUp(OpenSm& opensm, const std::string& engine) {
  ASSERT_TRUE(opensm.AwaitLog("SUBNET UP")) << opensm.Log();
  EXPECT_TRUE(Contains(opensm.Log(), engine + " tables configured on all switches"));
  EXPECT_FALSE(Contains(opensm.Log(), "ERR")) << opensm.Log();
}

class BringUp : public testing::TestWithParam<const char*> {};

TEST_P(BringUp, ReachesSubnetUpWithNoErrorAndEveryHostAnswersByLid) {
  const DaemonProcess daemon(kColdTree);
  EXPECT_TRUE(Contains(OutputOf(daemon.Stock("ibstat")), "State: Initializing"));
  OpenSm opensm(daemon, std::string("-R ") + GetParam());
  ExpectCleanBringUp(opensm, SplitWords(GetParam())[0]);

  const Port port = Must(Must(Fabric::Open(daemon.fabric())).OpenPort({}, "node00600"));
  const SmpClient smp = Must(port.OpenSmpClient());
  const uint16_t last_lid = (1 << Must(port.Query()).lmc) - 1;
  EXPECT_EQ(last_lid, Contains(GetParam(), "-l 2") ? 3 : 0);
  int hosts = 0;
  for (const NodeRecord& node : Must(Must(port.OpenSaClient()).GetTable<NodeRecord>())) {
    const NodeInfo listed = node.Get(NodeRecord::kNodeInfo);
    if (listed.Get(NodeInfo::kNodeType) != NodeType::kCa) continue;
    const Lid lid{static_cast<uint16_t>(Raw(node.Get(NodeRecord::kLid)) + last_lid)};
    if (Must(smp.Get<NodeInfo>(lid)).Get(NodeInfo::kNodeGuid) == listed.Get(NodeInfo::kNodeGuid))
      ++hosts;
  }
  EXPECT_EQ(hosts, 648);
  EXPECT_EQ(opensm.process().Stop(SIGTERM).status, 0);
}

INSTANTIATE_TEST_SUITE_P(Engines, BringUp,
                         testing::Values("minhop", "updn", "ftree", "minhop -l 2 -Q"));

TEST(OpenSm, BringsUpSelene) {
  const std::optional<std::string> file = CorpusPath("topologies/selene-compute-hdr.txt");
  if (!file) GTEST_SKIP() << "needs the corpus";
  const DaemonProcess daemon("--sm none --fabric sim:" + *file);
  OpenSm opensm(daemon);
  ExpectCleanBringUp(opensm, "minhop");
  EXPECT_EQ(CountOf(OutputOf(daemon.Stock("saquery -N -t 10000")), "NodeRecord dump"), 5007U);
}

TEST(OpenSm, StandsByUnderTheExampleManager) {
  const DaemonProcess daemon("--fabric demo --sm none");
  const Process example({DataPath("docs/examples/subnet_manager"), daemon.fabric()});
  const auto await_line = [&](const std::string& line) {
    return WaitFor([&] { return example.OutputSoFar().ends_with(line); });
  };
  ASSERT_TRUE(await_line("14 nodes are up\n")) << example.ErrorsSoFar();
  EXPECT_EQ(example.ErrorsSoFar(), "");
  const Port port = Must(Must(Fabric::Open(daemon.fabric())).OpenPort({}, Host(7)));
  const PerfClient perf = Must(port.OpenPerfClient());
  for (uint16_t lid = 1; lid <= 14; ++lid) EXPECT_OK(perf.Get<PortCounters>({.lid = Lid{lid}}, 1));

  OpenSm opensm(daemon, "-p 14", "node00007");
  ASSERT_TRUE(opensm.AwaitLog("Entering ", 2));  // The first state is DISCOVERING.
  ASSERT_TRUE(Contains(opensm.Log(), "Entering STANDBY state")) << opensm.Log();
  EXPECT_TRUE(Contains(OutputOf(daemon.Stock("sminfo")), "priority 15 state 3 SMINFO_MASTER"));

  // Only a trap can tell it of these.
  daemon.Ctl("link down node00003 1");
  EXPECT_TRUE(await_line("13 nodes are up\n"));
  daemon.Ctl("link up node00003 1");
  EXPECT_TRUE(await_line("14 nodes are up\n"));
  EXPECT_FALSE(Contains(opensm.Log(), "MASTER")) << opensm.Log();
}

TEST(OpenSm, HearsOfALinkByTrapAndOurSubscriberAcknowledgesItsReports) {
  const DaemonProcess daemon(kColdTree);
  // With no periodic sweep, only a trap can tell it.
  OpenSm opensm(daemon, "-s 0");
  ASSERT_TRUE(opensm.AwaitLog("SUBNET UP"));
  const Fabric fabric = Must(Fabric::Open(daemon.fabric()));
  const Port port = Must(fabric.OpenPort({}, "node00100"));
  const SaClient sa = Must(port.OpenSaClient());
  std::string heard;
  std::vector<SaRegistration> subscriptions;
  for (const Trap trap : {Trap::kPortInService, Trap::kPortOutOfService}) {
    subscriptions.push_back(Must(sa.Subscribe(trap, [&](const Notice& notice) {
      heard += fmt::format("{} {}; ", Raw(notice.Get(Notice::kTrap)),
                           ToString(notice.Get(Notice::kSubjectGid)));
    })));
    ASSERT_OK(subscriptions.back().Wait());
  }

  daemon.Ctl("link down leaf0001 1");
  ASSERT_OK(fabric.loop().RunUntil([&] { return heard == "65 fe80::2:c903:10:25; "; }, 1min))
      << heard;
  EXPECT_TRUE(Contains(opensm.Log(), "num:128"));
  ASSERT_TRUE(opensm.AwaitLog("SUBNET UP", 2));
  daemon.Ctl("link up leaf0001 1");
  ASSERT_OK(
      fabric.loop().RunUntil([&] { return heard.ends_with("; 64 fe80::2:c903:10:25; "); }, 1min))
      << heard;

  // A Report that is not acknowledged stays pending in OpenSM's agent, and then times out.
  ASSERT_TRUE(opensm.AwaitLog("SUBNET UP", 3));
  EXPECT_TRUE(
      WaitFor([&] { return CountOf(OutputOf(daemon.Ours("ctl tree")), ", 1 pending") == 0; }));
  EXPECT_TRUE(Contains(OutputOf(daemon.Ours("ctl status")), " 0 timeouts"));
  EXPECT_FALSE(Contains(opensm.Log(), "ERR")) << opensm.Log();
}

TEST(OpenSm, AStandbyTakesOverFromAKilledMasterAndOurRegistrationsComeBack) {
  const DaemonProcess daemon(kColdTree);
  OpenSm master(daemon, "-p 10");
  ASSERT_TRUE(master.AwaitLog("SUBNET UP"));
  OpenSm standby(daemon, "-p 5", "node00300",
                 "sminfo_polling_timeout 200\npolling_retry_number 3\n");
  ASSERT_TRUE(standby.AwaitLog("Entering STANDBY state")) << standby.Log();

  const Fabric fabric = Must(Fabric::Open(daemon.fabric()));
  const Port port = Must(fabric.OpenPort({}, "node00100"));
  const PortAttributes before = Must(port.Query());
  const SaClient sa = Must(port.OpenSaClient({.sm_key = kTrustedKey, .restore_jitter_max = 100ms}));
  int confirmations = 0;
  const auto count = [&](const absl::Status& status) { confirmations += status.ok() ? 1 : 0; };
  const std::array<SaRegistration, 4> held{
      Must(sa.Join(GroupQuery(1), {.on_change = count})),
      Must(sa.Join(GroupQuery(2), {.on_change = count})),
      Must(sa.Register(ServiceRecord().Set(ServiceRecord::kServiceId, 42), count)),
      Must(sa.Subscribe(Trap::kAll, [](const Notice&) {}, count))};
  ASSERT_OK(fabric.loop().RunUntil([&] { return confirmations == 4; }, 1min));

  master.process().Stop(SIGKILL);
  ASSERT_TRUE(standby.AwaitLog("SUBNET UP")) << standby.Log();
  ASSERT_OK(fabric.loop().RunUntil([&] { return confirmations >= 8; }, 1min));
  for (const SaRegistration& registration : held) EXPECT_OK(registration.Wait());
  EXPECT_NE(Must(port.Query()).sm_lid, before.sm_lid);
  Numbers groups = GroupsAtSa(sa, before.gid());
  std::ranges::sort(groups);
  EXPECT_EQ(groups, (Numbers{1, 2}));
  EXPECT_EQ(ServicesAtSa(sa, before.gid()), Numbers{42});
  EXPECT_EQ(CountOf(OutputOf(daemon.Stock("saquery IIR")), "InformInfoRecord dump"), 1U);
}

TEST(OpenSm, OurSaqueryPrintsWhatStockPrintsForEveryRecordType) {
  const DaemonProcess daemon(kColdTree);
  OpenSm opensm(daemon, "-Q");
  ASSERT_TRUE(opensm.AwaitLog("SUBNET UP"));
  const Port port = Must(Must(Fabric::Open(daemon.fabric())).OpenPort({}, "node00100"));
  const Port other = Must(Must(Fabric::Open(daemon.fabric())).OpenPort({}, "node00200"));
  const SaClient sa = Must(port.OpenSaClient());
  for (const std::array<SaRegistration, 4> held{
           Must(sa.Join(GroupQuery(1))), Must(Must(other.OpenSaClient()).Join(GroupQuery(1))),
           Must(sa.Register(ServiceRecord()
                                .Set(ServiceRecord::kServiceId, 42)
                                .Set(ServiceRecord::kName, "ours"))),
           Must(sa.Subscribe(Trap::kPortInService, [](const Notice&) {}))};
       const std::string query :
       {"-N",           "CPI",  "NR",   "PIR", "SL2VL",       "--smkey 1 PKTR",
        "VLAR",         "IIR",  "LR",   "SR",  "PR --slid 5", "MCMR",
        "--smkey 1 -m", "LFTR", "MFTR", "GIR", "SWIR",        "SMIR",
        "-s",           "-g",   "-x",   "-D"}) {
    for (const SaRegistration& registration : held) ASSERT_OK(registration.Wait());
    std::string stock;
    std::string ours;
    // A sweep may come between the two, and the multicast tables follow the joins by one.
    for (int attempt = 0; attempt < 3 && (stock.empty() || ours != stock); ++attempt) {
      stock = WithoutActivityCount(OutputOf(daemon.Stock("saquery -t 10000 " + query)));
      ours = WithoutActivityCount(OutputOf(daemon.Ours("saquery -t 10000 " + query)));
    }
    EXPECT_NE(stock, "") << query;
    EXPECT_TRUE(ours == stock) << query << ": " << FirstDifference(ours, stock);
    if (query == "-N") {
      EXPECT_EQ(CountOf(stock, "NodeRecord dump"), 702U);
    }
  }
}

TEST(Osmtest, PassesItsInventoryValidationServiceAndMulticastFlows) {
  const DaemonProcess daemon("--fabric sim:fat-tree:6:2 --sm none");
  OpenSm opensm(daemon);
  ASSERT_TRUE(opensm.AwaitLog("SUBNET UP"));
  for (const std::string flow : {"c", "v", "s", "m"}) {
    EXPECT_TRUE(Contains(OutputOf(daemon.Stock("osmtest -l osmtest.log -f " + flow, "node00003")),
                         "\" PASS"))
        << flow;
  }
}

}  // namespace
}  // namespace madrigal::testing_support
