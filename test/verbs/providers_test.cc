// The contract on the providers that need no kernel. test/kernel runs it on Soft-RoCE.

#include "madrigal/test/verbs/bare_end.h"
#include "madrigal/test/verbs/contract.h"

namespace madrigal::testing_support {
namespace {

RcPorts BetweenLeaves(const Fabric& fabric, std::shared_ptr<void> server = nullptr) {
  return {.near = Must(fabric.OpenPort({}, Host(0))),
          .far = Must(fabric.OpenPort({}, Host(7))),
          .server = std::move(server)};
}

RcPorts OnEmbeddedFabric() { return BetweenLeaves(Must(Fabric::Open("demo"))); }

RcPorts ThroughDaemon() {
  const auto served = std::make_shared<ServedFabric>();
  return BetweenLeaves(served->Connect(), served);
}

// A program has one node, so both ends are on that.
RcPorts OnReplacements() {
  const auto served = std::make_shared<ServedFabric>();
  SitOn(*served, 3);
  const Fabric fabric = Must(Fabric::Open("rdma"));
  return {.near = Must(fabric.OpenPort()), .far = Must(fabric.OpenPort()), .server = served};
}

INSTANTIATE_TEST_SUITE_P(Providers, RcContract,
                         testing::Values(RcSetting{"Embedded", OnEmbeddedFabric},
                                         RcSetting{"Daemon", ThroughDaemon},
                                         RcSetting{"Replacements", OnReplacements}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace madrigal::testing_support
