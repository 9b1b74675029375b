// Connections through the real librdmacm and the kernel's connection manager, on Soft-RoCE.

#include "madrigal/test/cm/contract.h"
#include "madrigal/test/cm/librdmacm_contract.h"
#include "madrigal/test/cm/rping_peer.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {
namespace {

ConnectionPorts AcrossTheCable() {
  const Fabric fabric = Must(Fabric::Open("rdma"));
  return {nullptr, Must(fabric.OpenPort({.ca_name = "rxe0"})),
          Must(fabric.OpenPort({.ca_name = "rxe1"})), "fe80::ff:fe00:1", "fe80::ff:fe00:2"};
}

INSTANTIATE_TEST_SUITE_P(KernelsCm, ConnectionContract,
                         testing::Values(ConnectionSetting{"SoftRoce", AcrossTheCable}),
                         testing::PrintToStringParamName());

std::string WithIpv4Address() {
  OutputOf(SplitWords("ip address replace 192.0.2.1/24 dev v0"));
  EXPECT_TRUE(WaitFor([] { return Must(AcrossTheCable().near.Query()).gids.size() > 1; }));
  return "192.0.2.1";
}

INSTANTIATE_TEST_SUITE_P(KernelsCm, LibrdmacmContract,
                         testing::Values(LibrdmacmSetting{"SoftRoce", WithIpv4Address}),
                         testing::PrintToStringParamName());

CommandLine Rping(const std::string& words) { return Peer("usr/bin/rping") + SplitWords(words); }

TEST(KernelsCm, StockRpingServesOurConnection) {
  const ConnectionPorts ports = AcrossTheCable();
  Process server(Rping("-s -v -S 3000 -a fe80::ff:fe00:2%v1"));
  ASSERT_TRUE(
      WaitFor([] { return Contains(OutputOf(SplitWords("rdma resource show cm_id")), "LISTEN"); }));
  const std::vector<std::string> texts{"one", std::string(2999, '2'), "three"};
  EXPECT_EQ(RpingPeer(ports.near).RunClient({ports.far_address, 7174}, texts), texts);
  EXPECT_TRUE(Contains(server.Wait().out, "server ping data: three\n"));
}

TEST(KernelsCm, StockRpingChecksWhatOurListenersConnectionGivesBack) {
  const ConnectionPorts ports = AcrossTheCable();
  const Listener listener = Must(Listener::Create(ports.far.ca(), 1, {7174}));
  Process client(Rping("-c -V -C 3 -S 3000 -a fe80::ff:fe00:2%v0"));
  EXPECT_EQ(RpingPeer(ports.far).RunServer(listener, 3).at(0), RpingPeer::FirstText());
  const Finished run = client.Wait();
  EXPECT_EQ(run.status, 0) << run.err;
}

TEST(KernelsCm, AnAddressThatThePortCannotReachHasNoPath) {
  const RcEnd end(AcrossTheCable().far);
  EXPECT_ERROR(RcConnection::Connect(end.qp, {"198.51.100.1", 1}), kUnavailable,
               "no path: rxe1 port 1 has no address of that kind");
}

}  // namespace
}  // namespace madrigal::testing_support
