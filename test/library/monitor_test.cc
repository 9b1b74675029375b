// A monitor on its caller's thread, in virtual time.

#include "madrigal/ca/subnet_monitor.h"
#include "madrigal/test/library/demo.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {
namespace {

class Monitoring : public Demo {
 protected:
  Monitoring() { EXPECT_OK(monitor.RunFor(20s)); }

  const SubnetMonitor monitor = Must(SubnetMonitor::Create(port));
};

TEST_F(Monitoring, TellsEachEventOnceAndAtItsVirtualTime) {
  const EventReport before = Must(monitor.QueryEvents());
  EXPECT_TRUE(before.events.empty());
  ASSERT_OK(monitor.RunFor(1h));
  ASSERT_OK(simulation.SetLinkUp("leaf0001", 3, false));
  ASSERT_OK(monitor.RunFor(10s));
  const EventReport news = Must(monitor.QueryEvents(before.end));
  ASSERT_EQ(news.events.size(), 1U);
  EXPECT_EQ(news.events[0].kind, "link_down");
  EXPECT_TRUE(Contains(news.events[0].text, "leaf0001 port 3"));
  EXPECT_EQ((news.events[0].last_time - news.monitor.started) / 10s, 362);
  EXPECT_TRUE(Must(monitor.QueryEvents(news.end)).events.empty());
  EXPECT_EQ(Must(monitor.QueryEvents({.number = news.end.number})).events.size(), 1U);
}

TEST_F(Monitoring, GivesTheLoadOfEachLinkAndTheLinksOfSomeHosts) {
  ASSERT_OK(simulation.SetLinkLoad("node00000", 1, {.percent = 50}));
  EXPECT_TRUE(Must(monitor.QueryLinks("node0000[0-1]")).awaits_routes);
  ASSERT_OK(monitor.RunFor(40s));
  EXPECT_EQ(Must(monitor.QueryLinks()).links.size(), 32U);
  EXPECT_EQ(Must(monitor.QueryLinks({}, 5)).links.size(), 5U);
  const LinkReport report = Must(monitor.QueryLinks("node0000[0-1]"));
  ASSERT_EQ(report.links.size(), 4U);
  for (const LinkReading& link : report.links) {
    EXPECT_NEAR(link.bytes_per_second.value_or(-1) / link.capacity,
                link.from.name == "node00000 mlx5_0" ? 0.5 : 0, 0.01);
  }
}

TEST_F(Monitoring, RefusesWhatCannotWork) {
  EXPECT_ERROR(SubnetMonitor::Create(port, {.own_thread = true}), kInvalidArgument, "real time");
  EXPECT_ERROR(SubnetMonitor::Create(port, {.counter_interval = 0s}), kInvalidArgument, "above 0");
  EXPECT_ERROR(SubnetMonitor::Connect(fabric), kFailedPrecondition, "no daemon");
  absl::Status from_callback;
  ASSERT_OK(fabric.loop().Schedule(1s, [&] { from_callback = monitor.RunFor(1s); }));
  Wait(2s);
  EXPECT_ERROR(from_callback, kFailedPrecondition, "callback");
}

TEST_F(Monitoring, RunsAsAJob) {
  bool has_ended = false;
  ASSERT_OK(fabric.loop().Spawn([&] { has_ended = monitor.RunFor(1min).ok(); }));
  ASSERT_OK(simulation.SetLinkUp("leaf0001", 3, false));
  Wait(30s);
  EXPECT_EQ(Must(monitor.QueryEvents()).events.size(), 1U);
  EXPECT_ERROR(monitor.RunFor(1s), kFailedPrecondition, "is running");
  EXPECT_OK(fabric.loop().RunUntil([&] { return has_ended; }, 31s));
}

TEST(MonitorOnItsOwnThread, CanBeDroppedInACallbackOrAJobWhileItSweeps) {
  for (const auto start : {+[](const Loop& loop, absl::AnyInvocable<void()&&> work) {
                             return loop.Schedule(0s, std::move(work));
                           },
                           +[](const Loop& loop, absl::AnyInvocable<void()&&> work) {
                             return loop.Spawn(std::move(work));
                           }}) {
    const Fabric fabric = Must(Fabric::Open("demo", {.real_time = true}));
    ASSERT_OK(Must(fabric.OpenSimulation()).SetSilent("leaf0000", true));
    const Port port = Must(fabric.OpenPort());
    const auto is_watching = [&] {
      return CountOf(Must(port.al().DumpTree()), "PnpRegistration") > 0;
    };
    std::optional<SubnetMonitor> monitor = Must(SubnetMonitor::Create(port, {.own_thread = true}));
    ASSERT_TRUE(WaitFor(is_watching));
    ASSERT_OK(start(fabric.loop(), [&] { monitor.reset(); }));
    EXPECT_TRUE(WaitFor([&] { return fabric.loop().Poll().ok() && !is_watching(); }));
  }
}

}  // namespace
}  // namespace madrigal::testing_support
