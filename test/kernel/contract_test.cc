// The providers' contract on the kernel's MAD layer and on libibverbs.

#include "madrigal/test/contract/contract.h"

#include "madrigal/test/kernel/on_rxe.h"
#include "madrigal/test/support/daemon_process.h"
#include "madrigal/test/support/served_fabric.h"
#include "madrigal/test/verbs/contract.h"

namespace madrigal::testing_support {
namespace {

using ContractTest = absl::FunctionRef<void(const PortPair&)>;

void RunBetweenRxes(const Fabric& fabric, ContractTest test) {
  test({Must(fabric.OpenPort({.ca_name = "rxe0"})), Must(fabric.OpenPort({.ca_name = "rxe1"})),
        AddressOfRxe(1)});
}

void OnKernel(ContractTest test) { RunBetweenRxes(Must(Fabric::Open("rdma")), test); }

void ThroughDaemonOnKernel(ContractTest test) {
  const ServedFabric served("rdma");
  RunBetweenRxes(served.Connect(), test);
}

INSTANTIATE_TEST_SUITE_P(Providers, ProviderContract,
                         testing::ValuesIn(OnBothKindsOfQp(
                             {{"Kernel", OnKernel}, {"DaemonOnKernel", ThroughDaemonOnKernel}})),
                         testing::PrintToStringParamName());

RcPorts BetweenRxes() {
  const Fabric fabric = Must(Fabric::Open("rdma"));
  return {Must(fabric.OpenPort({.ca_name = "rxe0"})), Must(fabric.OpenPort({.ca_name = "rxe1"})),
          AddressOfRxe(0), AddressOfRxe(1)};
}

INSTANTIATE_TEST_SUITE_P(Providers, RcContract,
                         testing::Values(RcSetting{"SoftRoce", BetweenRxes, /*is_soft_roce=*/true}),
                         testing::PrintToStringParamName());

TEST(ExecOnKernel, LeavesTheProgramItsOwnVerbs) {
  const std::string maps = OutputOf(
      {DataPath("tools/madrigal"), "exec", "--fabric", "rdma", "--", "cat", "/proc/self/maps"});
  EXPECT_TRUE(Contains(maps, "dropin/umad"));
  EXPECT_FALSE(Contains(maps, "dropin/verbs") || Contains(maps, "dropin/preload"));
}

TEST(DaemonOnKernel, LendsNoQueuePairs) {
  const ServedFabric served("rdma");
  EXPECT_ERROR(Cq::Create(Must(served.Connect().OpenPort({.ca_name = "rxe0"})).ca()),
               kUnimplemented, "only on an embedded fabric");
}

}  // namespace
}  // namespace madrigal::testing_support
