// The contract on the providers that need no kernel. test/kernel runs it on the others.

#include "madrigal/al/trace/trace.h"
#include "madrigal/test/contract/contract.h"
#include "madrigal/test/support/sa_helpers.h"
#include "madrigal/test/support/served_fabric.h"

namespace madrigal::testing_support {
namespace {

using ContractTest = absl::FunctionRef<void(const PortPair&)>;

void RunBetweenHosts(const Fabric& fabric, ContractTest test) {
  const Port near = Must(fabric.OpenPort({}, Host(0)));
  const Port far = Must(fabric.OpenPort({}, Host(7)));
  test({near, far, {.lid = Must(far.Query()).lid}});
}

// With no delay everything would happen at one instant, and a recording could not keep its order.
void OnEmbeddedFabric(ContractTest test) {
  RunBetweenHosts(Must(Fabric::Open("demo", {.faults = {.delay_per_hop = 1us}})), test);
}

void ThroughDaemon(ContractTest test) {
  const ServedFabric served;
  RunBetweenHosts(served.Connect(), test);
}

void RecordedAndPlayedBack(ContractTest test) {
  const std::string path = TestFolder() + "/contract.trace";
  ASSERT_OK(trace::StartRecording(path, {.selection = "mad:event"}));
  OnEmbeddedFabric(test);
  ASSERT_OK(trace::StopRecording());
  RunBetweenHosts(Must(Fabric::Open("replay:" + path)), test);
}

INSTANTIATE_TEST_SUITE_P(Providers, ProviderContract,
                         testing::ValuesIn(OnBothKindsOfQp({{"Embedded", OnEmbeddedFabric},
                                                            {"Daemon", ThroughDaemon},
                                                            {"Recording", RecordedAndPlayedBack}})),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace madrigal::testing_support
