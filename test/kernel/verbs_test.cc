// Datagram QPs and PnP on the kernel's verbs.

#include <mutex>

#include "madrigal/test/kernel/on_rxe.h"
#include "madrigal/test/support/process.h"

namespace madrigal::testing_support {
namespace {

DatagramQp QpOn(const Port& port) {
  return Must(DatagramQp::Create(port.pool_key(), 1, {.q_key = kGroupQKey}));
}

TEST_F(OnRxe, DatagramQpsCarryShortAndLongMessages) {
  const Port far = Must(fabric.OpenPort({.ca_name = "rxe1"}));
  const DatagramQp far_qp = QpOn(far);
  const MadService echo =
      Must(MadService::Create(far_qp, far.pool_key(), VendorService({Method::kSet}, Echo)));
  const DatagramQp qp = QpOn(port);
  const MadService service = Must(MadService::Create(qp, port.pool_key(), VendorService()));
  Address to = AddressOfRxe(1);
  to.qp = Must(far_qp.QueryNumber());
  to.q_key = kGroupQKey;
  const Av av = Must(port.pd().CreateAv(to));

  for (const size_t size : {1U, 217U, 200'000U}) {
    const Mad response =
        Must(service.Request(Holding(Must(service.NewMad(Method::kSet)), Pattern(size)), av));
    EXPECT_EQ(DataOf(response), Pattern(size));
    EXPECT_EQ(response.source().qp, to.qp);
  }
  ++to.q_key;
  EXPECT_ERROR(service.Request(Must(service.NewMad(Method::kSet)), to, {.retries = 0}),
               kDeadlineExceeded);
}

// Soft-RoCE has no SA, so one that agrees to everything stands in.
TEST_F(OnRxe, AJoinAttachesTheQpAndALeaveDetachesIt) {
  const Port far = Must(fabric.OpenPort({.ca_name = "rxe1"}));
  const MadService administrator =
      Must(far.OpenService({.management_class = ManagementClass::kSubnetAdministration,
                            .methods = {Method::kSet, Method::kDelete},
                            .on_request = Echo}));
  const SaClient sa = Must(port.OpenSaClient({.sa_address = AddressOfRxe(1)}));
  const auto shows = [](const char* command, const std::string& text) {
    return RunToEnd(SplitWords(command)).out.find(text) != std::string::npos;
  };
  const DatagramQp qp = QpOn(port);
  const std::string listed = "lqpn " + std::to_string(Must(qp.QueryNumber())) + " ";
  const Membership membership = Must(sa.Join(GroupQuery(0x77), {.qp = qp}));
  ASSERT_OK(membership.Wait());
  EXPECT_TRUE(shows("ip maddr show v0", "33:33:00:00:00:77"));
  EXPECT_TRUE(shows("rdma resource show qp link rxe0", listed));

  // Soft-RoCE keeps the address after a detach. But the kernel destroys no QP that is still
  // attached.
  ASSERT_OK(membership.Destroy());
  ASSERT_OK(qp.Destroy());
  EXPECT_FALSE(shows("rdma resource show qp link rxe0", listed));
}

class KernelPnp : public OnRxe {
 protected:
  // Runs a command, and waits for the event that it must cause.
  void Cause(PnpEventType type, const std::string& command) {
    const auto count = [&] {
      const std::scoped_lock lock(mutex_);
      return std::ranges::count(events_, type);
    };
    ASSERT_TRUE(WaitFor([&] { return replayed_.load(); }));
    const auto before = count();
    ASSERT_EQ(RunToEnd(SplitWords(command)).status, 0) << command;
    ASSERT_TRUE(WaitFor([&] { return count() > before; })) << command;
  }

  // The far kernel answers for a class that nobody there has registered.
  static bool Reaches(const MadService& service) {
    return WaitFor([&] {
      return service
          .Request(Must(service.NewMad(Method::kGet)), AddressOfRxe(1),
                   {.keep_error_responses = true})
          .ok();
    });
  }

 private:
  void Record(const PnpEvent& event) {
    const std::scoped_lock lock(mutex_);
    events_.push_back(event.type);
    if (event.type == PnpEventType::kInitialStateDone) replayed_ = true;
  }

  std::mutex mutex_;
  std::vector<PnpEventType> events_;
  std::atomic<bool> replayed_ = false;
  PnpRegistration pnp_ = Must(PnpRegistration::Create(
      port.al(), [this](const PnpEvent& event) { Record(event); }, {"rxe0", 300ms}));
};

TEST_F(KernelPnp, AServiceOutlivesItsLinkGoingDownAndUp) {
  const MadService service = Must(port.OpenService(VendorService()));
  Cause(PnpEventType::kPortDown, "ip link set v0 down");
  EXPECT_FALSE(service
                   .Request(Must(service.NewMad(Method::kGet)), AddressOfRxe(1),
                            {.retries = 0, .keep_error_responses = true})
                   .ok());
  Cause(PnpEventType::kPortActive, "ip link set v0 up");
  EXPECT_TRUE(Reaches(service));
}

// The command does not return until we have let go of the device.
TEST_F(KernelPnp, RemovalEndsPendingWorkAndTheDeviceCanReturn) {
  const MadService service = Must(port.OpenService(VendorService()));
  const DatagramQp qp = QpOn(port);
  {
    const KernelPeer silent;
    Awaited<absl::StatusOr<Mad>> pending;
    ASSERT_OK(service.Request(Must(service.NewMad(Method::kGet)), AddressOfRxe(1),
                              {.timeout = 1min, .timeout_max = 1min}, pending.Taker()));
    EXPECT_EQ(silent.Receive().method, Raw(Method::kGet));
    Cause(PnpEventType::kCaRemoved, "rdma link delete rxe0");
    EXPECT_ERROR(pending.Take(), kUnavailable, "rxe0");
  }
  EXPECT_FALSE(service.NewMad(Method::kGet).ok());
  EXPECT_FALSE(qp.QueryNumber().ok());

  Cause(PnpEventType::kCaAdded, "rdma link add rxe0 type rxe netdev v0");
  const Port again = Must(Port::Open(port.al(), {.ca_name = "rxe0"}));
  EXPECT_TRUE(Reaches(Must(again.OpenService(VendorService()))));
}

}  // namespace
}  // namespace madrigal::testing_support
