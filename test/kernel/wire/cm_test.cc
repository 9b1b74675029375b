// The kernel's connection manager on InfiniBand, with ours as its peer and our SA for its paths.

#include "madrigal/test/cm/manager_contract.h"
#include "madrigal/test/kernel/wire/rig.h"

namespace madrigal::testing_support {
namespace {

ManagerStage KernelsManager() {
  const auto rig = std::make_shared<Rig>();
  rig->Plug("wire0", kSubjectNode);
  const Fabric machine = Must(Fabric::Open("rdma", {.own_thread = true}));
  return {rig, rig->fabric(), Must(machine.OpenPort({.ca_name = "wire0"}))};
}

INSTANTIATE_TEST_SUITE_P(Wire, ManagerContract,
                         testing::Values(ManagerSetting{"Kernel", KernelsManager}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace madrigal::testing_support
