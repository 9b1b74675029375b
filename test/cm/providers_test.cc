// The contracts on what needs no kernel. test/kernel runs them on the kernel.

#include "madrigal/test/cm/contract.h"
#include "madrigal/test/cm/librdmacm_contract.h"
#include "madrigal/test/cm/manager_contract.h"
#include "madrigal/test/support/served_fabric.h"

namespace madrigal::testing_support {
namespace {

ConnectionPorts OnEmbeddedFabric() { return DemoHosts(Must(Fabric::Open("demo"))); }

ConnectionPorts ThroughDaemon() {
  const auto served = std::make_shared<ServedFabric>();
  return DemoHosts(served->Connect(), served);
}

INSTANTIATE_TEST_SUITE_P(Providers, ConnectionContract,
                         testing::Values(ConnectionSetting{"Embedded", OnEmbeddedFabric},
                                         ConnectionSetting{"Daemon", ThroughDaemon}),
                         testing::PrintToStringParamName());

ManagerStage OurManager() {
  const Fabric fabric = Must(Fabric::Open("demo"));
  return {nullptr, fabric, Must(fabric.OpenPort({}, kSubjectNode))};
}

INSTANTIATE_TEST_SUITE_P(Embedded, ManagerContract,
                         testing::Values(ManagerSetting{"Ours", OurManager}),
                         testing::PrintToStringParamName());

// The library keeps its connection for as long as the process lives, so the daemon lives as long.
std::string OnReplacement() {
  static const ServedFabric& served = *new ServedFabric();
  setenv("MADRIGAL_FABRIC", served.name().c_str(), 1);
  setenv("MADRIGAL_FROM", "node00003", 1);
  return "127.77.0.4";
}

INSTANTIATE_TEST_SUITE_P(Replacement, LibrdmacmContract,
                         testing::Values(LibrdmacmSetting{"Daemon", OnReplacement}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace madrigal::testing_support
