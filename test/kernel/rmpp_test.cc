// Our RMPP against the kernel's.

#include "madrigal/test/kernel/on_rxe.h"

namespace madrigal::testing_support {
namespace {

class KernelRmpp : public OnRxe, public testing::WithParamInterface<size_t> {
 protected:
  const Bytes question = Pattern(GetParam());
  const Bytes answer = Pattern(GetParam() + 200, 7);
  KernelPeer kernel;
};

TEST_P(KernelRmpp, WeSend) {
  const MadService service = Must(port.OpenService(VendorService()));
  Awaited<absl::Status> sent;
  ASSERT_OK(service.Send(Holding(Must(service.NewMad(Method::kSend)), question), AddressOfRxe(1),
                         sent.Taker()));
  EXPECT_EQ(kernel.Receive().data, question);
  EXPECT_OK(sent.Take());
}

TEST_P(KernelRmpp, WeReceive) {
  Awaited<Bytes> received;
  const MadService service = Must(port.OpenService(
      VendorService({Method::kSend},
                    [take = received.Taker()](const MadService&, Mad mad) { take(DataOf(mad)); })));
  kernel.Send({Raw(Method::kSend), 1, question});
  EXPECT_EQ(received.Take(), question);
}

TEST_P(KernelRmpp, WeAskAndEitherSideMayBeLong) {
  const MadService service = Must(port.OpenService(VendorService()));
  for (const auto& [long_request, long_response] :
       {std::pair(true, true), {true, false}, {false, true}}) {
    SCOPED_TRACE(testing::Message()
                 << "long request " << long_request << ", response " << long_response);
    Mad request = Must(service.NewMad(Method::kSet));
    if (long_request) request = Holding(std::move(request), question);
    Awaited<absl::StatusOr<Mad>> response;
    ASSERT_OK(service.Request(std::move(request), AddressOfRxe(1),
                              {.timeout = 10s, .timeout_max = 10s}, response.Taker()));

    const KernelPeer::Message asked = kernel.Receive();
    EXPECT_EQ(asked.data, long_request ? question : Bytes(216));
    const Bytes reply = long_response ? answer : Pattern(216);
    kernel.Send({0x81, asked.tid, reply}, long_response);
    EXPECT_EQ(DataOf(Must(response.Take())), reply);
  }
}

TEST_P(KernelRmpp, WeAnswerADoubleSidedTransfer) {
  Awaited<absl::Status> replied;
  const MadService service =
      Must(port.OpenService(VendorService({Method::kSet}, [&](const MadService& self, Mad request) {
        EXPECT_EQ(DataOf(request), question);
        EXPECT_OK(self.Reply(Holding(std::move(request), answer), MadStatus::kOk, replied.Taker()));
      })));
  kernel.Send({Raw(Method::kSet), 2, question});
  EXPECT_EQ(kernel.Receive().data, answer);
  EXPECT_OK(replied.Take());
}

INSTANTIATE_TEST_SUITE_P(Sizes, KernelRmpp, testing::Values(1, 216, 217, 21'600, 1 << 20),
                         testing::PrintToStringParamName());

TEST_F(OnRxe, ASilentPeerGetsEveryTryAndTheRequestTimesOut) {
  const KernelPeer kernel;
  const MadService service = Must(port.OpenService(VendorService()));
  EXPECT_ERROR(service.Request(Must(service.NewMad(Method::kGet)), AddressOfRxe(1),
                               {.timeout = 100ms, .retries = 2}),
               kDeadlineExceeded, "fe80::ff:fe00:2");
  for (int copy = 0; copy < 3; ++copy) EXPECT_EQ(kernel.Receive().method, Raw(Method::kGet));
}

}  // namespace
}  // namespace madrigal::testing_support
