// A program whose loop has no thread, and runs only in blocking calls, outlives its daemon.

#include "madrigal/test/support/sa_helpers.h"
#include "madrigal/test/support/served_fabric.h"

namespace madrigal::testing_support {
namespace {

class Restart : public testing::Test {
 protected:
  void StopAndNotice() {
    served.Stop();
    EXPECT_EQ(Must(port.Query()).state, PortState::kDown);
    ASSERT_OK(fabric.loop().Poll());
  }
  // The library spaces its attempts to connect. This runs no task of the loop's.
  void StartAndReconnect() {
    served.Start();
    ASSERT_TRUE(WaitFor([this] { return Must(port.Query()).state == PortState::kActive; }));
  }

  ServedFabric served;
  const Fabric fabric = served.Connect();
  const Port port = Must(fabric.OpenPort({}, Host(5)));
};

TEST_F(Restart, ADatagramQpHasNoNumberUntilItHasANewOne) {
  const DatagramQp qp = Must(DatagramQp::Create(port.pool_key(), 1, {}));
  StopAndNotice();
  EXPECT_ERROR(qp.QueryNumber(), kUnavailable, "daemon");
  StartAndReconnect();
  EXPECT_GT(Must(qp.QueryNumber()), kGsiQp);
}

TEST_F(Restart, TheFirstQueryOfTheSaSucceeds) {
  const SaClient sa = Must(port.OpenSaClient());
  for (int run = 0; run < 10; ++run) {
    StopAndNotice();
    EXPECT_ERROR(sa.GetTable<SmInfoRecord>(), kUnavailable);
    StartAndReconnect();
    EXPECT_OK(sa.GetTable<SmInfoRecord>());
  }
}

TEST_F(Restart, AUserWhoMayNowWriteIsNotRefusedForWhatItWas) {
  served.MeetStrangers(true);
  const Port strangers_port = Must(fabric.OpenPort());
  const SmpClient smp = Must(strangers_port.OpenSmpClient());
  const SwitchInfo info = Must(smp.Get<SwitchInfo>(Lid{2}));
  EXPECT_ERROR(smp.Set(Lid{2}, 0, info), kPermissionDenied);
  served.Stop();
  served.MeetStrangers(false);
  served.Start();
  EXPECT_TRUE(WaitFor([&] { return smp.Set(Lid{2}, 0, info).ok(); }, 10s));
}

TEST_F(Restart, TheManagersRoleHasOneHolderAndIsTakenAgain) {
  const Port rival = Must(served.Connect().OpenPort({}, Host(5)));
  const Port inside = Must(served.fabric().OpenPort({}, Host(5)));
  const auto has_manager = [&] {
    return (Must(inside.Query()).capability_mask & PortInfo::kIsSm) != 0;
  };
  SubnetManagerRole role = Must(port.TakeManagerRole());
  EXPECT_TRUE(has_manager());
  EXPECT_ERROR(rival.TakeManagerRole(), kAlreadyExists, "has a subnet manager");
  StopAndNotice();
  EXPECT_FALSE(has_manager());
  StartAndReconnect();
  EXPECT_TRUE(WaitFor(has_manager));
  role = {};
  EXPECT_FALSE(has_manager());
  served.MeetStrangers(true);
  EXPECT_ERROR(Must(fabric.OpenPort({}, Host(5))).TakeManagerRole(), kPermissionDenied);
}

TEST_F(Restart, ASendOnAQpThatIsNotGivenBackSaysWhy) {
  const DatagramQp qp = Must(DatagramQp::Create(port.pool_key(), 1, {}));
  const MadService service = Must(MadService::Create(
      qp, port.pool_key(), {.management_class = ManagementClass{0x30}, .oui = 1}));
  StopAndNotice();
  served.MeetStrangers(true);
  StartAndReconnect();
  EXPECT_ERROR(service.Request(Must(service.NewMad(Method::kGet)), Address{.lid = Lid{1}, .qp = 9}),
               kUnavailable, "may only read");
}

}  // namespace
}  // namespace madrigal::testing_support
