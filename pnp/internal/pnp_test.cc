#include "madrigal/pnp/pnp.h"

#include "madrigal/al/testing/fake_provider.h"
#include "madrigal/al/testing/status_matchers.h"

namespace madrigal::internal {
namespace {

class Pnp : public testing::Test {
 protected:
  PnpRegistration Listen(const std::string& prefix = "", const PnpOptions& options = {}) {
    return Must(PnpRegistration::Create(
        al,
        [this, prefix](const PnpEvent& event) {
          log += (log.empty() ? "" : " ") + prefix + ToString(event.type);
          if (hook) std::exchange(hook, nullptr)();
        },
        options));
  }

  std::string Heard(Duration wait = {}) {
    adapter.Run(wait);
    return std::exchange(log, "");
  }

  std::string AfterEvent(DeviceEvent event = DeviceEvent::kPortChanged) {
    adapter.Raise(event);
    return Heard();
  }

  FakeAdapter adapter;
  PortAttributes& port = adapter.attributes.ports[0];
  std::string log;
  std::function<void()> hook;
  Al al = adapter.OpenAl();
  PnpRegistration first = Listen();
  const std::string replay = Heard();
};

TEST_F(Pnp, ALateRegistrantGetsThePresentStateAndNoHistory) {
  EXPECT_EQ(replay, "ca_added port_added port_init port_armed port_active initial_state_done");
  port.state = PortState::kDown;
  port.lid = Lid{3};
  AfterEvent();
  const PnpRegistration late = Listen();
  EXPECT_EQ(Heard(), "ca_added port_added port_down initial_state_done");
  const PnpRegistration elsewhere = Listen("", {.ca_name = "other"});
  EXPECT_EQ(Heard(), "initial_state_done");
}

TEST_F(Pnp, EveryChangeOfStateGivesTheWindowsAlsEvents) {
  using enum PortState;
  const std::tuple<PortState, PortState, const char*> table[] = {
      {kDown, kInit, "port_init"},
      {kDown, kArmed, "port_armed"},
      {kDown, kActive, "port_init port_armed port_active"},
      {kInit, kDown, "port_down"},
      {kInit, kArmed, "port_armed"},
      {kInit, kActive, "port_active"},
      {kArmed, kDown, "port_down"},
      {kArmed, kInit, "port_down port_init"},
      {kArmed, kActive, "port_active"},
      {kActive, kDown, "port_down"},
      {kActive, kInit, "port_down port_init"},
      {kActive, kArmed, "port_down port_init port_armed"}};
  for (const auto& [before, after, events] : table) {
    port.state = before;
    AfterEvent();
    port.state = after;
    EXPECT_EQ(AfterEvent(), events);
  }
}

TEST_F(Pnp, OtherChangesComeInOrderAndAreFoundByPollingToo) {
  port.subnet_timeout = 18;
  port.sm_sl = 1;
  port.lmc = 2;
  port.subnet_prefix = 1;
  port.p_keys = {0x8001};
  EXPECT_EQ(Heard(4s), "");
  EXPECT_EQ(Heard(1s), "p_keys_changed gids_changed lid_changed sm_changed subnet_timeout_changed");
}

TEST_F(Pnp, AFlapOrAReregisterIsReportedThoughNothingLooksDifferent) {
  EXPECT_EQ(AfterEvent(DeviceEvent::kPortDown), "port_down port_init port_armed port_active");
  EXPECT_EQ(AfterEvent(DeviceEvent::kClientReregister), "client_reregister");
}

TEST_F(Pnp, APollThatIsAskedForDuringAnotherIsNotLost) {
  hook = [&] {
    port.sm_lid = Lid{4};
    EXPECT_OK(first.RequestPoll());
  };
  port.lid = Lid{3};
  EXPECT_EQ(AfterEvent(), "lid_changed sm_changed");
}

TEST_F(Pnp, DownGoesToTheNewestFirstAndUpToTheOldest) {
  const PnpRegistration second = Listen("2:");
  Heard();
  port.state = PortState::kInit;
  EXPECT_EQ(AfterEvent(), "2:port_down port_down port_init 2:port_init");
}

TEST_F(Pnp, AnAdapterThatVanishesIsReleasedAndCanReturn) {
  const Ca ca = Must(al.OpenCa("fake0"));
  adapter.present = false;
  EXPECT_EQ(Heard(5s), "port_down port_removed ca_removed");
  EXPECT_ERROR(ca.Query(), kUnavailable, "removed");
  EXPECT_FALSE(adapter.device_open());
  adapter.present = true;
  EXPECT_EQ(Heard(5s), "ca_added port_added port_init port_armed port_active");
}

TEST_F(Pnp, DestroyingTheCaIsNoRemoval) {
  ASSERT_OK(Must(al.OpenCa("fake0")).Destroy());
  port.lid = Lid{3};
  EXPECT_EQ(Heard(5s), "lid_changed");
}

TEST_F(Pnp, DeregisteringInACallbackEndsTheEventsAndThePoller) {
  hook = [&] { first = {}; };
  EXPECT_EQ(AfterEvent(DeviceEvent::kPortDown), "port_down");
  EXPECT_EQ(Must(al.DumpTree()), "Al#1 [refs 2, handles 1]\n");
}

}  // namespace
}  // namespace madrigal::internal
