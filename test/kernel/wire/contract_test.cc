// The providers' contract between two InfiniBand ports of the kernel's. They give users no QP of
// their own, so Soft-RoCE runs it on datagram QPs.

#include "madrigal/test/contract/contract.h"

#include "madrigal/test/kernel/wire/rig.h"
#include "madrigal/test/support/served_fabric.h"

namespace madrigal::testing_support {
namespace {

using ContractTest = absl::FunctionRef<void(const PortPair&)>;

void RunBetweenWires(const Fabric& fabric, ContractTest test) {
  const Port far = Must(fabric.OpenPort({.ca_name = "wire1"}));
  test({Must(fabric.OpenPort({.ca_name = "wire0"})), far, {.lid = Must(far.Query()).lid}});
}

struct TwoWires : Rig {
  TwoWires() {
    Plug("wire0", "node00001");
    Plug("wire1", "node00007");
  }
};

void OnKernel(ContractTest test) {
  const TwoWires rig;
  RunBetweenWires(Must(Fabric::Open("rdma")), test);
}

void ThroughDaemonOnKernel(ContractTest test) {
  const TwoWires rig;
  const ServedFabric served("rdma");
  RunBetweenWires(served.Connect(), test);
}

INSTANTIATE_TEST_SUITE_P(Providers, ProviderContract,
                         testing::Values(ContractSetting{"Wire", OnKernel},
                                         ContractSetting{"DaemonOnWire", ThroughDaemonOnKernel}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace madrigal::testing_support
