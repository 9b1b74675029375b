// Calls that wait for a daemon, while other threads use the same loop.

#include <future>
#include <latch>

#include "madrigal/test/daemon/relay.h"
#include "madrigal/test/support/sa_helpers.h"
#include "madrigal/test/support/served_fabric.h"

namespace madrigal::testing_support {
namespace {

// A daemon that keeps its reply to one QueryCa back until it has answered a later ListCas.
class SlowCall : public testing::Test {
 protected:
  std::future<absl::StatusOr<CaAttributes>> StartSlowQuery() {
    is_armed_ = true;
    auto query = std::async(std::launch::async, [ca = port.ca()] { return ca.Query(); });
    is_held_.wait();
    return query;
  }

 private:
  std::vector<RelayedFrame> NoteCall(RelayedFrame frame) {
    if (frame.type == remote::Type::kQueryCa && is_armed_.exchange(false)) slow_call_ = frame.call;
    if (frame.type == remote::Type::kListCas && slow_call_ != 0) releasing_call_ = frame.call;
    return {std::move(frame)};
  }
  std::vector<RelayedFrame> HoldReply(RelayedFrame frame) {
    if (frame.call != 0 && frame.call == slow_call_) {
      held_ = std::move(frame);
      is_held_.count_down();
      return {};
    }
    if (frame.call != 0 && frame.call == releasing_call_) return {std::move(frame), held_};
    return {std::move(frame)};
  }

  std::atomic<bool> is_armed_ = false;
  std::atomic<uint32_t> slow_call_ = 0;
  std::atomic<uint32_t> releasing_call_ = 0;
  RelayedFrame held_{};
  std::latch is_held_{1};
  const ServedFabric served_;
  const Relay relay_{served_.socket(), std::bind_front(&SlowCall::NoteCall, this),
                     std::bind_front(&SlowCall::HoldReply, this)};

 protected:
  const Port port = Must(Must(Fabric::Open(relay_.fabric())).OpenPort());
};

TEST_F(SlowCall, HoldsUpNoOtherThreadAndGetsItsOwnReply) {
  auto query = StartSlowQuery();
  EXPECT_OK(Must(port.OpenSmpClient()).Get<NodeInfo>(Lid{2}));
  EXPECT_EQ(query.wait_for(0s), std::future_status::timeout);
  EXPECT_EQ(Must(port.al().ListCas()), std::vector<std::string>{"sim0"});
  EXPECT_EQ(Must(query.get()).name, "sim0");
}

TEST_F(SlowCall, FailsIfItsObjectIsDestroyedMeanwhile) {
  auto query = StartSlowQuery();
  bool is_gone = false;
  ASSERT_OK(port.ca().DestroyAsync([&] { is_gone = true; }));
  ASSERT_OK(port.loop().Poll());
  EXPECT_FALSE(is_gone);
  ASSERT_OK(port.al().ListCas());
  EXPECT_ERROR(query.get(), kFailedPrecondition, "destroyed");
  EXPECT_OK(port.loop().RunUntil([&] { return is_gone; }, 30s));
}

MadServiceOptions SmpResponder(absl::AnyInvocable<void(const MadService&, Mad)> on_request) {
  return {.management_class = ManagementClass::kSubnetLidRouted,
          .methods = {Method::kTrap},
          .on_request = std::move(on_request)};
}

// An SMP responder registers for two classes, and the reply for the second class comes only after a
// request of the first has been handled.
TEST(Responders, OneThatIsAskedBeforeItsCreationReturnsSurvives) {
  const ServedFabric served;
  std::atomic<int> registrations = 0;
  std::latch is_registered(1);
  std::atomic<bool> was_asked = false;
  const Relay relay(
      served.socket(),
      [&](RelayedFrame frame) {
        if (frame.type == remote::Type::kRegisterMethods && ++registrations == 2) {
          is_registered.count_down();
          EXPECT_TRUE(WaitFor([&] { return was_asked.load(); }));
        }
        return std::vector{std::move(frame)};
      },
      nullptr);
  const Port port =
      Must(Must(Fabric::Open(relay.fabric(), {.own_thread = true})).OpenPort({}, Host(5)));
  const Address address{.lid = Must(port.Query()).lid};
  auto responder = std::async(std::launch::async, [&] {
    return port.OpenService(SmpResponder([&](const MadService& self, Mad) {
      EXPECT_TRUE(MadService(self).alive());
      was_asked = true;
    }));
  });
  is_registered.wait();
  const Port senders_port = Must(served.fabric().OpenPort());
  const MadService sender =
      Must(senders_port.OpenService({.management_class = ManagementClass::kSubnetLidRouted}));
  ASSERT_OK(sender.Send(Must(sender.NewMad(Method::kTrap)), address));
  EXPECT_TRUE(Must(responder.get()).alive());
}

TEST(Responders, TheDaemonHasLetGoOfTheMethodsWhenDestroyReturns) {
  const ServedFabric served;
  std::vector<RelayedFrame> held;
  // Only a later call pushes the message through.
  const auto hold_unregistering = [&](RelayedFrame frame) {
    held.push_back(std::move(frame));
    if (held.back().type == remote::Type::kUnregisterMethods) return std::vector<RelayedFrame>();
    return std::exchange(held, {});
  };
  const Relay relay(served.socket(), hold_unregistering, nullptr);
  const Port first = Must(Must(Fabric::Open(relay.fabric())).OpenPort({}, Host(5)));
  const Port second = Must(served.Connect().OpenPort({}, Host(5)));
  const auto ignore = [](const MadService&, Mad) {};
  ASSERT_OK(Must(first.OpenService(SmpResponder(ignore))).Destroy());
  EXPECT_OK(second.OpenService(SmpResponder(ignore)));
}

TEST(Responders, OnePollFinishesClosingTheirAl) {
  const ServedFabric served;
  const Port port = Must(served.Connect().OpenPort({}, Host(5)));
  const MadService responder = Must(port.OpenService(SmpResponder([](const MadService&, Mad) {})));
  bool is_closed = false;
  ASSERT_OK(port.al().DestroyAsync([&] { is_closed = true; }));
  ASSERT_OK(port.loop().Poll());
  EXPECT_TRUE(is_closed);
}

// Makes every kind of call that waits for the daemon. Returns the first failure.
absl::Status OpenAndUseEverything(const Al& al, uint32_t oui) {
  ASSIGN_OR_RETURN(const Port port, Port::Open(al));
  ASSIGN_OR_RETURN(const PnpRegistration pnp, PnpRegistration::Create(al, [](const PnpEvent&) {}));
  ASSIGN_OR_RETURN(const SmpClient smp, port.OpenSmpClient());
  RETURN_IF_ERROR(smp.Get<NodeInfo>(Route::Combined(Lid{2}, {1})).status());
  ASSIGN_OR_RETURN(const MadService responder,
                   port.OpenService({.management_class = ManagementClass{0x30},
                                     .oui = oui,
                                     .methods = {Method::kGet},
                                     .on_request = [](const MadService&, Mad) {}}));
  ASSIGN_OR_RETURN(const DatagramQp qp,
                   DatagramQp::Create(port.pool_key(), port.number(), {.q_key = kGroupQKey}));
  // A join that follows a leave waits for one timeout.
  ASSIGN_OR_RETURN(const SaClient sa,
                   port.OpenSaClient({.send = {.timeout = 20ms, .retries = 20}}));
  ASSIGN_OR_RETURN(const Membership membership, sa.Join(GroupQuery(1), {.qp = qp}));
  RETURN_IF_ERROR(membership.Wait());
  return responder.Destroy();
}

class ThreadsOnOneAl : public testing::TestWithParam<bool /*own_thread*/> {
 protected:
  static constexpr uint32_t kThreads = 3;

  // Each thread goes on until it fails or has made `rounds` rounds.
  std::vector<std::future<absl::Status>> StartThreads(const Al& al, int rounds) {
    std::vector<std::future<absl::Status>> threads;
    for (uint32_t oui = 1; oui <= kThreads; ++oui) {
      threads.push_back(std::async(std::launch::async, [this, al, oui, rounds] {
        absl::Status status;
        for (int round = 0; round < rounds && status.ok(); ++round) {
          status = OpenAndUseEverything(al, oui);
          if (!has_made_a_round.exchange(true)) has_made_a_round.notify_all();
        }
        return status;
      }));
    }
    return threads;
  }

  ServedFabric served;
  const Fabric fabric = served.Connect({.own_thread = GetParam()});
  std::atomic<bool> has_made_a_round = false;
};

TEST_P(ThreadsOnOneAl, OpenAndCloseTheSameThingsAtOnce) {
  for (auto& thread : StartThreads(Must(fabric.OpenAl()), 20)) EXPECT_OK(thread.get());
}

TEST_P(ThreadsOnOneAl, AllFailWhenItIsDestroyedUnderThem) {
  for (int run = 0; run < 20; ++run) {
    has_made_a_round = false;
    const Al al = Must(fabric.OpenAl(Host(run % 8)));
    auto threads = StartThreads(al, INT_MAX);
    has_made_a_round.wait(false);
    ASSERT_OK(al.Destroy());
    for (auto& thread : threads) {
      const absl::Status status = thread.get();
      EXPECT_TRUE(absl::IsFailedPrecondition(status) || absl::IsCancelled(status)) << status;
    }
  }
}

TEST_P(ThreadsOnOneAl, AllFailWhenTheDaemonGoesAndWorkWhenItIsBack) {
  const Al al = Must(fabric.OpenAl());
  for (int run = 0; run < 5; ++run) {
    has_made_a_round = false;
    auto threads = StartThreads(al, INT_MAX);
    has_made_a_round.wait(false);
    served.Stop();
    for (auto& thread : threads) EXPECT_FALSE(thread.get().ok());
    served.Start();
    ASSERT_TRUE(WaitFor([&] { return OpenAndUseEverything(al, 9).ok(); }));
  }
}

INSTANTIATE_TEST_SUITE_P(Loops, ThreadsOnOneAl, testing::Bool());

}  // namespace
}  // namespace madrigal::testing_support
