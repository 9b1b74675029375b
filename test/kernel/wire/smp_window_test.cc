// Kernels with flow control queue SMPs beyond 128 with no timer running, so no more may be written.

#include "madrigal/test/kernel/wire/rig.h"

namespace madrigal::testing_support {
namespace {

using namespace std::chrono_literals;

constexpr size_t kKernelSmpsMax = 128;

class SmpWindow : public testing::Test {
 protected:
  SmpClient AskNobody(size_t count, Duration timeout) const {
    const SmpClient smp = Must(port_.OpenSmpClient({.send = {.timeout = timeout, .retries = 0},
                                                    .in_flight_max = count,
                                                    .in_flight_per_target_max = 0}));
    for (size_t index = 0; index < count; ++index)
      EXPECT_OK(smp.Get<NodeInfo>(Lid{99}, 0, [](const absl::StatusOr<NodeInfo>&) {}));
    return smp;
  }

  // A query of the SA goes behind every SMP that has been written.
  size_t CountOnTheWire() const {
    EXPECT_OK(Must(port_.OpenSaClient()).Get(SaQuery<ClassPortInfo>()));
    return rig_.Sent("wire0", ManagementClass::kSubnetLidRouted).size();
  }

  const Port& port() const { return port_; }

 private:
  Port PlugAndOpen() {
    rig_.Plug("wire0", "node00001");
    return Must(Must(Fabric::Open("rdma")).OpenPort());
  }

  Rig rig_;
  const Port port_ = PlugAndOpen();
};

TEST_F(SmpWindow, HoldsNoMoreThanTheKernelsLimitEvenOnceTheyAreCancelled) {
  const SmpClient first = AskNobody(200, 1h);
  EXPECT_EQ(CountOnTheWire(), kKernelSmpsMax);
  ASSERT_OK(first.Destroy());
  const SmpClient second = AskNobody(1, 1h);
  EXPECT_EQ(CountOnTheWire(), kKernelSmpsMax);
}

TEST_F(SmpWindow, OpensAgainWhenTheKernelLetsCancelledOnesGo) {
  const SmpClient first = AskNobody(kKernelSmpsMax, 500ms);
  ASSERT_EQ(CountOnTheWire(), kKernelSmpsMax);
  ASSERT_OK(first.Destroy());
  EXPECT_OK(Must(port().OpenSmpClient()).Get<NodeInfo>(Lid{2}));
}

}  // namespace
}  // namespace madrigal::testing_support
