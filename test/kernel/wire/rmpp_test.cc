// Our RMPP against the kernel's, across a fabric with faults.

#include <numeric>

#include "madrigal/test/kernel/kernel_peer.h"
#include "madrigal/test/kernel/wire/rig.h"

namespace madrigal::testing_support {
namespace {

using namespace std::chrono_literals;

class RmppWithFaults : public testing::Test {
 protected:
  static constexpr size_t kSize = 100'000;

  RmppWithFaults() { std::iota(data_.begin(), data_.end(), uint8_t{0}); }

  void WeSend(const SimFaults& faults) const {
    ASSERT_OK(rig_.simulation().SetFaults(faults));
    Mad mad = Must(service_.NewMad(Method::kSend));
    mad.ResizeData(kSize);
    std::ranges::copy(data_, mad.data().begin());
    const Address to{.lid = rig_.PortOf("node00007").lid};
    ASSERT_OK(service_.Send(std::move(mad), to, [](const absl::Status& sent) { EXPECT_OK(sent); }));
    ASSERT_OK(service_.WaitForSends());
    EXPECT_TRUE(kernel_.Receive().data == data_);
  }

  void WeReceive(const SimFaults& faults) const {
    ASSERT_OK(rig_.simulation().SetFaults(faults));
    kernel_.Send({Raw(Method::kSend), 1, data_});
    ASSERT_OK(port_.loop().RunUntil([this] { return static_cast<bool>(received_); }, 2min));
    EXPECT_TRUE(std::ranges::equal(received_.data(), data_));
  }

 private:
  Port PlugBothAndOpen() {
    rig_.Plug("wire0", "node00001");
    rig_.Plug("wire1", "node00007");
    return Must(Must(Fabric::Open("rdma")).OpenPort({.ca_name = "wire0"}));
  }

  Bytes data_ = Bytes(kSize);
  Rig rig_;
  const Port port_ = PlugBothAndOpen();
  const KernelPeer kernel_{"wire1", Raw(rig_.PortOf("node00001").lid)};
  Mad received_;
  const MadService service_ = Must(port_.OpenService(
      {.management_class = ManagementClass{0x30},
       .oui = 0x001405,
       .methods = {Method::kSend},
       .on_request = [this](const MadService&, Mad mad) { received_ = std::move(mad); }}));
};

using SlowRmppWithFaults = RmppWithFaults;

TEST_F(RmppWithFaults, TheKernelTakesWhatWeSendAgain) {
  WeSend({.loss_percent = 2, .duplicate_percent = 5, .reorder_percent = 5});
}

TEST_F(RmppWithFaults, TheKernelTakesOurAcksOfGaps) {
  WeReceive({.duplicate_percent = 5, .reorder_percent = 20, .reorder_delay_max = 20ms});
}

// Each loss costs the kernel's sender 2 s.
TEST_F(SlowRmppWithFaults, TheKernelGoesOnFromTheGapThatWeName) { WeReceive({.loss_percent = 1}); }

}  // namespace
}  // namespace madrigal::testing_support
