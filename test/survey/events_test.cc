// Events, from a monitor of the demo in virtual time.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "madrigal/ca/monitor/event_history.h"
#include "madrigal/ca/monitor/named_ports.h"
#include "madrigal/smi/subnet/events/event_tracker.h"
#include "madrigal/smi/subnet/monitor/monitor.h"
#include "madrigal/test/support/tapped_fabric.h"

namespace madrigal::testing_support {
namespace {

using namespace internal;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::StartsWith;

class Events : public testing::Test {
 protected:
  using Lines = std::vector<std::string>;

  explicit Events(const std::string& fabric = "demo", MonitorSettings settings = {})
      : net(fabric), monitor_(std::move(settings)) {
    monitor_.Attach({net.NewSmpService(), net.NewPerfService()});
    EXPECT_THAT(NewsOf(10s), IsEmpty());
  }

  Lines NewsOf(Duration duration) {
    const Loop& loop = net.fabric.loop();
    Lines news;
    for (const Instant end = loop.now() + duration; loop.now() < end;) {
      monitor_.Step();
      for (const SubnetEvent& event : tracker_.Note(monitor_.Snapshot(), loop.now())) {
        const std::string line = LineOf(history_.Add(event, 0));
        if (event.is_news) news.push_back(line);
      }
      EXPECT_OK(loop.RunFor(500ms));
    }
    return news;
  }

  Lines History() const {
    Lines lines;
    std::ranges::transform(history_.Page({}).events, std::back_inserter(lines), LineOf);
    return lines;
  }

  std::shared_ptr<const PortList> Ports() { return monitor_.Snapshot().ports; }

  void SetLink(const char* node, PortNumber port, bool up) {
    ASSERT_OK(net.simulation.SetLinkUp(node, port, up));
  }
  SweepRecord Discoveries() { return monitor_.Snapshot().topology; }
  void OnNotice(const Notice& notice) {
    if (!hears_traps) return;
    if (CallsForDiscovery(notice)) monitor_.NoteChange();
    tracker_.NoteTrap(notice, net.fabric.loop().now());
  }

  TappedFabric net;
  bool hears_traps = true;

 private:
  static std::string LineOf(const remote::FabricEvent& event) {
    return event.kind + ": " + Published(event, {}).text;
  }

  Monitor monitor_;
  EventTracker tracker_;
  EventHistory history_{0};
  const SaRegistration subscription_ =
      Must(Must(net.port.OpenSaClient())
               .Subscribe(Trap::kAll, std::bind_front(&Events::OnNotice, this)));
};

TEST_F(Events, ALinkThatGoesDownAndLaterComesBackNamesBothEnds) {
  SetLink("leaf0001", 2, false);
  EXPECT_THAT(NewsOf(10min),
              ElementsAre("link_down: leaf0001 port 2 to node00003 mlx5_0 went down"));
  SetLink("leaf0001", 2, true);
  EXPECT_THAT(NewsOf(20s),
              ElementsAre("link_up: leaf0001 port 2 to node00003 mlx5_0 came back after 10 min"));
  EXPECT_EQ(History().size(), 2U);
}

TEST_F(Events, AFlapIsOneEventWithACountWhetherOrNotASweepSeesIt) {
  for (const Duration time : {0s, 2s, 0s, 3s}) {
    for (const bool up : {false, true}) {
      SetLink("spine0001", 3, up);
      EXPECT_THAT(NewsOf(time), IsEmpty());
    }
  }
  EXPECT_THAT(NewsOf(1h),
              ElementsAre(MatchesRegex("link_flapped: leaf0002 port 4 to spine0001 port 3 flapped "
                                       "4 times in [0-9]+ s, and is up")));
}

// The rest after a discovery is as long as the discovery was, so counters are read during the rest.
class EventsOfSlowDiscovery : public Events {
 protected:
  static constexpr Duration kCounterInterval = 1s;

  EventsOfSlowDiscovery() : Events("demo", {.counter_interval = kCounterInterval}) {
    EXPECT_OK(net.simulation.SetFaults({.agent_delay = 300ms}));
  }

  void BeginRest() {
    NewsOf(2h);
    for (const uint64_t count = Discoveries().count; Discoveries().count == count;) NewsOf(1ms);
    ASSERT_GT(Discoveries().last_duration, EventTracker::kSettleTime + kCounterInterval);
  }
};

TEST_F(EventsOfSlowDiscovery, ADownThatOnlyACounterShowsWaitsUntilADiscoveryHasLooked) {
  hears_traps = false;
  const std::string cable = "leaf0002 port 4 to spine0001 port 3";
  for (const bool stays_down : {false, true}) {
    BeginRest();
    SetLink("spine0001", 3, false);
    SetLink("spine0001", 3, !stays_down);
    EXPECT_THAT(NewsOf(5min),
                ElementsAre(stays_down ? "link_down: " + cable + " went down"
                                       : "link_flapped: " + cable + " flapped once, and is up"));
  }
}

TEST_F(EventsOfSlowDiscovery, AChangeThatADiscoveryAndThenACounterShowsIsOneEvent) {
  const auto news_after_trap = [this] {
    EXPECT_OK(net.fabric.loop().RunFor(1min));  // The rest ends, so a discovery comes first.
    return NewsOf(5min);
  };
  BeginRest();
  ASSERT_OK(net.simulation.SetLinkWidth("leaf0001", 2, LinkWidth::k1x));
  EXPECT_THAT(news_after_trap(), ElementsAre(StartsWith("link_slower: leaf0001 port 2")));
  ASSERT_OK(net.simulation.RemoveCable("leaf0001", 1));
  BeginRest();
  ASSERT_OK(net.simulation.MoveCable("leaf0002", 2, "leaf0001", 1));
  EXPECT_THAT(news_after_trap(), ElementsAre(StartsWith("link_moved: leaf0001 port 1")));
}

// A periodic discovery comes halfway between two readings of the counters.
class EventsWithoutTraps : public Events {
 protected:
  EventsWithoutTraps() : Events("demo", {.counter_interval = 60s, .topology_interval = 90s}) {
    hears_traps = false;
    EXPECT_THAT(NewsOf(70s), IsEmpty());
  }
};

TEST_F(EventsWithoutTraps, ASlowerLinkThatAPeriodicDiscoveryFindsIsOneEvent) {
  ASSERT_OK(net.simulation.SetLinkWidth("leaf0001", 2, LinkWidth::k1x));
  EXPECT_THAT(NewsOf(5min), ElementsAre(StartsWith("link_slower: leaf0001 port 2")));
}

TEST_F(Events, ANightOfFlapsIsOneEntryAndFewLinesAndDoesNotHoldUpOtherNews) {
  size_t line_count = 0;
  for (int count = 0; count < 360; ++count) {
    for (const bool up : {false, true}) {
      SetLink("leaf0001", 2, up);
      line_count += NewsOf(up ? 15s : 5s).size();
    }
  }
  line_count += NewsOf(10s).size();
  EXPECT_LE(line_count, 12U);
  EXPECT_THAT(History(),
              ElementsAre(MatchesRegex("link_flapped: leaf0001 port 2 to node00003 mlx5_0 flapped "
                                       "360 times in 120 min.*, and is up")));
  SetLink("leaf0001", 2, false);
  SetLink("leaf0002", 2, false);
  EXPECT_THAT(NewsOf(8s), testing::Contains(StartsWith("link_down: leaf0002 port 2")));
  EXPECT_THAT(NewsOf(70s), testing::Contains(MatchesRegex(".* 361 times .*, and is down")));
}

TEST_F(Events, ALaterFlapDoesNotHideALongOutage) {
  for (const Duration time : {50min, 0min}) {
    SetLink("leaf0001", 2, false);
    NewsOf(time);
    SetLink("leaf0001", 2, true);
    NewsOf(2min);
  }
  EXPECT_THAT(History(), ElementsAre("link_flapped: leaf0001 port 2 to node00003 mlx5_0 flapped 2 "
                                     "times in 52 min, was down for 50 min, and is up"));
}

TEST_F(Events, ALeafOrTheMonitorsCableThatKeepsGoingIsOneEntryEach) {
  SetLink("leaf0002", 3, false);
  NewsOf(1min);
  size_t line_count = 0;
  for (const auto& [node, port] : {std::pair("leaf0002", PortNumber{4}), {"node00000", 1}}) {
    for (int count = 0; count < 40; ++count) {
      SetLink(node, port, count % 2 == 1);
      line_count += NewsOf(30s).size();
    }
  }
  NewsOf(1h);
  EXPECT_LE(line_count, 2 * 10U);
  EXPECT_THAT(
      History(),
      testing::UnorderedElementsAre(
          StartsWith("link_down: leaf0002 port 3"),
          MatchesRegex(
              "node_back: leaf0002 .*; that makes 20 outages in (19|20) min, of 10 min in all"),
          MatchesRegex("monitor_sees: .*; that makes 20 outages .*")));
}

TEST_F(Events, ALinkThatCameUpAndThenGoesDownIsToldAtOnceAndOnce) {
  for (const auto& [port, up] : {std::pair(3, false), {4, false}})
    SetLink("leaf0002", static_cast<PortNumber>(port), up);
  for (const auto& [port, up] : {std::pair(3, true), {4, true}, {4, false}}) {
    EXPECT_THAT(NewsOf(10s), testing::SizeIs(1));
    SetLink("leaf0002", static_cast<PortNumber>(port), up);
  }
  EXPECT_THAT(NewsOf(10s), ElementsAre(StartsWith("link_down")));
  EXPECT_THAT(NewsOf(10min), IsEmpty());
  EXPECT_EQ(History().size(), 4U);
}

TEST_F(Events, ALinkBackAtAnotherRateSaysBothRates) {
  ASSERT_OK(net.simulation.SetLinkWidth("leaf0001", 2, LinkWidth::k1x));
  EXPECT_THAT(NewsOf(2h), ElementsAre("link_slower: leaf0001 port 2 to node00003 mlx5_0 came back "
                                      "at 1xEDR, down from 4xEDR"));
  ASSERT_OK(net.simulation.SetLinkWidth("leaf0001", 2, LinkWidth::k4x));
  EXPECT_THAT(NewsOf(20s), ElementsAre(MatchesRegex("link_faster: .* at 4xEDR, up from 1xEDR")));
}

TEST_F(Events, ALeafThatIsCutOffOneCableAfterAnotherIsOneEventAndSoIsItsReturn) {
  for (const bool up : {false, true}) {
    SetLink("leaf0002", 3, up);
    EXPECT_THAT(NewsOf(3s), IsEmpty());
    SetLink("leaf0002", 4, up);
    EXPECT_THAT(NewsOf(10min),
                ElementsAre(up ? "node_back: leaf0002 is back, and 2 adapters with it, by 2 links"
                               : "node_gone: leaf0002 is gone, and 2 adapters with it: all 2 links "
                                 "that led there went down"));
  }
}

TEST_F(Events, WhenTheMonitorsOwnLeafIsCutOffThatLeafIsNamed) {
  for (const PortNumber port : {PortNumber{3}, PortNumber{4}}) SetLink("leaf0000", port, false);
  EXPECT_THAT(NewsOf(1min), ElementsAre("node_gone: 5 switches and 6 adapters are gone, among them "
                                        "spine0000: all 2 links from leaf0000 went down"));
}

TEST_F(Events, ASwitchThatRestartsBetweenTwoSweepsIsOneEvent) {
  for (const bool present : {false, true})
    ASSERT_OK(net.simulation.SetAdapterPresent("spine0001", present));
  EXPECT_THAT(
      NewsOf(1min),
      ElementsAre("node_back: spine0001 lost all its 4 links to other switches, and is back"));
}

TEST_F(Events, ASilentNodeIsNotCalledDown) {
  ASSERT_OK(net.simulation.SetSilent("node00003", true));
  EXPECT_THAT(NewsOf(40s), ElementsAre("node_silent: node00003 mlx5_0 has stopped answering, "
                                       "though a link that leads there is up"));
  ASSERT_OK(net.simulation.SetSilent("node00003", false));
  EXPECT_THAT(NewsOf(6min), ElementsAre("node_back: node00003 mlx5_0 answers again"));
}

TEST_F(Events, AnotherAdapterOnACableIsANewNode) {
  SetLink("leaf0001", 2, false);
  ASSERT_OK(net.simulation.SetGuid("node00003", Guid{0x99}));
  SetLink("leaf0001", 2, true);
  EXPECT_THAT(NewsOf(1min), ElementsAre("node_new: node00003 mlx5_0 is new, at leaf0001 port 2, in "
                                        "place of node00003 mlx5_0"));
}

TEST_F(Events, TwoSwappedCablesEachSayWhereTheyNowLead) {
  for (const char* leaf : {"leaf0001", "leaf0002"}) ASSERT_OK(net.simulation.RemoveCable(leaf, 2));
  ASSERT_OK(net.simulation.ConnectCable("leaf0001", 2, "node00005", 1));
  ASSERT_OK(net.simulation.ConnectCable("leaf0002", 2, "node00003", 1));
  EXPECT_THAT(
      NewsOf(1min),
      ElementsAre(
          "link_moved: leaf0001 port 2 now leads to node00005 mlx5_0, in place of node00003 mlx5_0",
          "link_moved: leaf0002 port 2 now leads to node00003 mlx5_0, in place of node00005 "
          "mlx5_0"));
}

TEST_F(Events, ACableThatIsMovedToAPortThatHadAnotherIsOneEvent) {
  ASSERT_OK(net.simulation.RemoveCable("leaf0001", 1));
  NewsOf(1min);
  ASSERT_OK(net.simulation.MoveCable("leaf0002", 2, "leaf0001", 1));
  EXPECT_THAT(NewsOf(1min), ElementsAre("link_moved: leaf0001 port 1 now leads to node00005 "
                                        "mlx5_0, in place of node00002 mlx5_0"));
}

TEST_F(Events, ACableThatIsMovedWhileItsSwitchIsGoneIsToldWhenTheSwitchIsBack) {
  ASSERT_OK(net.simulation.RemoveCable("leaf0002", 1));
  for (const PortNumber port : {PortNumber{3}, PortNumber{4}}) SetLink("leaf0002", port, false);
  NewsOf(1min);
  ASSERT_OK(net.simulation.MoveCable("leaf0002", 2, "leaf0002", 1));
  for (const PortNumber port : {PortNumber{3}, PortNumber{4}}) SetLink("leaf0002", port, true);
  EXPECT_THAT(NewsOf(1min),
              testing::UnorderedElementsAre(StartsWith("node_back: leaf0002"),
                                            "link_moved: leaf0002 port 1 now leads to node00005 "
                                            "mlx5_0, in place of node00004 mlx5_0"));
}

TEST_F(Events, ASwitchThatIsReplacedAndThenPutBackMovesNoCable) {
  for (const Guid guid : {Guid{0x77}, Guid{0x0002c90200400002}}) {
    for (const PortNumber port : {PortNumber{3}, PortNumber{4}}) SetLink("leaf0002", port, false);
    NewsOf(2h);
    ASSERT_OK(net.simulation.SetGuid("leaf0002", guid));
    for (const PortNumber port : {PortNumber{3}, PortNumber{4}}) SetLink("leaf0002", port, true);
    EXPECT_THAT(NewsOf(2h), ElementsAre(StartsWith("node_")));
  }
}

TEST_F(Events, ACableThatIsMovedAndComesUpSlowerIsBoth) {
  ASSERT_OK(net.simulation.RemoveCable("leaf0001", 1));
  SetLink("leaf0002", 2, false);
  NewsOf(1min);
  ASSERT_OK(net.simulation.MoveCable("leaf0002", 2, "leaf0001", 1));
  ASSERT_OK(net.simulation.SetLinkWidth("leaf0001", 1, LinkWidth::k1x));
  SetLink("leaf0001", 1, true);
  EXPECT_THAT(NewsOf(1min), ElementsAre(StartsWith("link_moved: leaf0001 port 1"),
                                        "link_slower: leaf0001 port 1 to node00005 mlx5_0 came "
                                        "back at 1xEDR, down from 4xEDR"));
}

TEST_F(Events, WithoutAManagerALinkThatBouncesIsNotCalledWell) {
  ASSERT_OK(net.simulation.StopManager());
  NewsOf(1min);
  for (const PortNumber port : {PortNumber{3}, PortNumber{4}}) {
    for (const bool up : {false, true}) SetLink("leaf0001", port, up);
  }
  EXPECT_THAT(
      NewsOf(30s),
      testing::AllOf(
          testing::Not(IsEmpty()),
          testing::Each(MatchesRegex("link_flapped: leaf0001 .* once, and is up but not Active"))));
}

TEST_F(Events, AManagerThatMovesIsOneEventAndOneThatStopsIsAnother) {
  ASSERT_OK(net.simulation.MoveManager("node00005"));
  EXPECT_THAT(NewsOf(1min), ElementsAre("manager_moved: the subnet manager moved from node00000 "
                                        "mlx5_0 to node00005 mlx5_0"));
  ASSERT_OK(net.simulation.StopManager());
  EXPECT_THAT(NewsOf(1min), ElementsAre("manager_lost: the subnet manager on node00005 mlx5_0 no "
                                        "longer answers as master, and none stands by"));
  ASSERT_OK(net.simulation.MoveManager("node00005"));
  EXPECT_THAT(
      NewsOf(2min),
      ElementsAre(StartsWith("manager_found: the subnet has its master manager on node00005")));
}

TEST_F(Events, AFlakyCableIsOneBurstForBothEndsAndAFewErrorsAreNone) {
  ASSERT_OK(net.simulation.AddToCounter("leaf0002", 1, PortCountersExtended::kSymbolErrors, 9));
  EXPECT_THAT(NewsOf(2min), IsEmpty());
  ASSERT_OK(net.simulation.SetLinkLoss("node00003", 1, 0.5));
  EXPECT_THAT(NewsOf(10min), testing::SizeIs(testing::AllOf(testing::Ge(2), testing::Le(4))));
  EXPECT_THAT(History(),
              ElementsAre(MatchesRegex("error_burst: leaf0001 port 2 to node00003 mlx5_0 "
                                       "counted [56]... symbol errors.* in (9|10) min")));
}

TEST_F(Events, TheMonitorsOwnCableIsBlindnessAndNoLossOfNodesOrOfTheManager) {
  SetLink("node00000", 1, false);
  EXPECT_THAT(NewsOf(10min),
              ElementsAre("monitor_blind: the monitor is blind: the local port is down"));
  SetLink("leaf0001", 2, false);
  SetLink("node00000", 1, true);
  EXPECT_THAT(NewsOf(1min),
              ElementsAre(StartsWith("monitor_sees"), StartsWith("link_down: leaf0001 port 2")));
}

TEST_F(Events, TrapsThatNoSweepExplainsAreToldOnceWithACount) {
  const auto trap_from = [&](Trap trap, uint16_t lid) {
    OnNotice(Notice()
                 .Set(Notice::kGeneric, true)
                 .Set(Notice::kTrap, trap)
                 .Set(Notice::kIssuerLid, Lid{lid}));
  };
  for (int count = 0; count < 1000; ++count) trap_from(Trap::kBadMKey, 14);
  trap_from(Trap::kLinkStateChanged, 6);
  trap_from(Trap::kGroupCreated, 1);
  trap_from(Trap{1234}, 999);
  EXPECT_THAT(NewsOf(1min),
              testing::UnorderedElementsAre(
                  "key_violation: node00007 mlx5_0 refused an SMP with a wrong M_Key, 1000 times",
                  "link_change_reported: leaf0001 reported a change of a link that no sweep found",
                  "other_trap: LID 999 sent trap 1234"));
}

class EventsOnSpareSwitchPorts : public Events {
 protected:
  EventsOnSpareSwitchPorts()
      : Events("sim:" + WriteTestFile("spare.net", R"(Hca 1 "own"
[1] "edge"[1]

Hca 1 "cn05"
[1] "edge"[2]

Switch 4 "edge"
[1] "own"[1]
[2] "cn05"[1]
)")) {}
};

TEST_F(EventsOnSpareSwitchPorts, AHostThatIsMovedToOneLeavesNoCableDown) {
  ASSERT_OK(net.simulation.MoveCable("edge", 2, "edge", 4));
  EXPECT_THAT(NewsOf(1min),
              ElementsAre("link_moved: cn05 now leads to edge port 4, in place of edge port 2"));
  EXPECT_TRUE(std::ranges::all_of(
      *Ports(), [](const PortStatus& port) { return port.was_up || !port.is_near_end; }));
}

TEST_F(EventsOnSpareSwitchPorts, TheMonitorsOwnMoveIsToldBesidesItsBlindness) {
  SetLink("own", 1, false);
  NewsOf(1min);
  ASSERT_OK(net.simulation.MoveCable("edge", 1, "edge", 3));
  SetLink("own", 1, true);
  EXPECT_THAT(NewsOf(1min),
              testing::UnorderedElementsAre(
                  StartsWith("monitor_sees"),
                  "link_moved: own now leads to edge port 3, in place of edge port 1"));
}

class EventsUnderLoss : public Events {
 protected:
  EventsUnderLoss() : Events("sim:fat-tree:6:2") {}
};

TEST_F(EventsUnderLoss, LostPacketsAreNotTakenForLinksThatGoDown) {
  ASSERT_OK(net.simulation.SetFaults({.loss_percent = 5}));
  EXPECT_THAT(NewsOf(2h),
              testing::Each(testing::Not(MatchesRegex("(link_|node_gone|node_new|manager_).*"))));
}

}  // namespace
}  // namespace madrigal::testing_support
