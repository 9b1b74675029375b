// The daemon on the kernel's MAD layer, and the libibumad contract on the pair that defines it.

#include "madrigal/test/kernel/on_rxe.h"
#include "madrigal/test/support/served_fabric.h"
#include "madrigal/test/umad/contract.h"

namespace madrigal::testing_support {
namespace {

class DaemonOnRxe : public testing::Test {
 protected:
  ServedFabric served{"rdma"};
  Fabric fabric = served.Connect({.own_thread = true});
  Port port = Must(fabric.OpenPort({.ca_name = "rxe0"}));
};

TEST_F(DaemonOnRxe, AClientsLongRequestGetsTheKernelsLongOrShortResponse) {
  const KernelPeer kernel;
  const MadService service = Must(port.OpenService(VendorService()));
  for (const size_t size : {216U, 30'000U}) {
    Awaited<absl::StatusOr<Mad>> response;
    ASSERT_OK(service.Request(Holding(Must(service.NewMad(Method::kSet)), Pattern(20'000)),
                              AddressOfRxe(1), {.timeout = 10s, .timeout_max = 10s},
                              response.Taker()));
    const KernelPeer::Message asked = kernel.Receive();
    EXPECT_EQ(asked.data, Pattern(20'000));
    kernel.Send({0x81, asked.tid, Pattern(size, 3)}, size > 216);
    EXPECT_EQ(DataOf(Must(response.Take())), Pattern(size, 3));
  }
  EXPECT_ERROR(service.Request(Must(service.NewMad(Method::kGet)), AddressOfRxe(1),
                               {.timeout = 100ms, .retries = 1}),
               kDeadlineExceeded, "2 tries");
}

TEST_F(DaemonOnRxe, AClientAnswersTheKernel) {
  const KernelPeer kernel;
  const MadService service = Must(port.OpenService(VendorService({Method::kSet}, Echo)));
  kernel.Send({Raw(Method::kSet), 2, Pattern(5000)});
  EXPECT_EQ(kernel.Receive().data, Pattern(5000));
}

}  // namespace

int OpenEnd(int end) { return umad_open_port(end == 0 ? "rxe0" : "rxe1", 1); }

void AddressEnd(int end, void* umad) {
  ib_mad_addr_t route{.hop_limit = 64};
  std::ranges::copy(ToBytes(AddressOfRxe(end).global->gid), route.gid);
  umad_set_addr(umad, 0, 1, 0, static_cast<int>(kGsiQKey));
  umad_set_grh(umad, &route);
}

}  // namespace madrigal::testing_support
