// Debian's unmodified librdmacm programs, as an unprivileged user, between hosts on different
// leaves.

#include <csignal>
#include <filesystem>
#include <regex>

#include <fmt/format.h>

#include "madrigal/test/cm/rping_peer.h"
#include "madrigal/test/support/verbs_hosts.h"

namespace madrigal::testing_support {
namespace {

class CmHosts : public testing::Test {
 protected:
  explicit CmHosts(const std::string& arguments = "--fabric demo") : hosts(arguments) {}

  std::string Tree() { return OutputOf(hosts.daemon().Ours("ctl tree")); }

  // On host 1. Returns once the daemon's tree has `sign` of it.
  std::unique_ptr<Process> Start(const std::string& words,
                                 const std::string& sign = " 1 listening") {
    EXPECT_TRUE(WaitFor([&] { return !Contains(Tree(), sign); }));
    auto server = std::make_unique<Process>(hosts.On(1, words));
    EXPECT_TRUE(WaitFor([&] { return Contains(Tree(), sign); })) << server->ErrorsSoFar();
    return server;
  }

  // Returns what both print. Throws if the client fails.
  std::string Run(const std::string& servers_words, const std::string& clients_words) {
    const std::unique_ptr<Process> server = Start(servers_words);
    const std::string output = OutputOf(hosts.On(6, clients_words));
    const Finished served = server->Wait();
    EXPECT_EQ(served.status, 0) << servers_words << ": " << served.out << served.err;
    return output + served.out;
  }

  VerbsHosts hosts;
  const std::string address = "127.77.0.2";
};

class CmUnderEitherManager : public CmHosts, public testing::WithParamInterface<bool> {
 protected:
  CmUnderEitherManager()
      : CmHosts(GetParam() ? "--fabric demo --sm none" : "--fabric demo"),
        opensm_(GetParam() ? hosts.StartOpenSm() : nullptr) {}

 private:
  const std::unique_ptr<Process> opensm_;
};

INSTANTIATE_TEST_SUITE_P(Stock, CmUnderEitherManager, testing::Bool(),
                         [](const auto& each) { return each.param ? "OpenSm" : "BuiltIn"; });

TEST_P(CmUnderEitherManager, RpingChecksItsDataAlsoOnQpsOfItsOwn) {
  for (const std::string words : {"rping -V -v -C 5 -S 4000", "rping -q -V -v -C 5"})
    EXPECT_EQ(CountOf(Run(words + " -s", words + " -c -a " + address), "rdma-ping-4: EFG"), 2);
}

TEST_P(CmUnderEitherManager, UcmatoseAndUdaddyRunByAddressAndByGid) {
  for (const std::string words : {"ucmatose -c 8", "ucmatose -m", "udaddy -c 3"})
    EXPECT_EQ(CountOf(Run(words, words + " -s " + address), "data transfers complete"), 2);
  for (const std::string words : {"ucmatose -f gid -P ib", "udaddy -f gid"}) {
    EXPECT_EQ(CountOf(Run(words + " -b fe80::2:c903:10:3", words + " -s fe80::2:c903:10:3"),
                      "data transfers complete"),
              2);
  }
}

// Its receiver waits for every message. OpenSM lets an IP group have only IPoIB's Q_Key.
TEST_P(CmUnderEitherManager, MckeyGetsWhatIsSentToItsGroup) {
  const std::string words = GetParam() ? "mckey -m 239.1.2.3 -p 2 -b " : "mckey -m 239.1.2.3 -b ";
  const std::unique_ptr<Process> receiver = Start(words + address, "SaRegistration");
  Process sender(hosts.On(6, words + "127.77.0.7 -s"));
  const char* const mgid = GetParam() ? "ff12:401b:ffff::f01:203" : "ff12:401b:ffff:1::f01:203";
  EXPECT_TRUE(WaitFor([&] { return Contains(OutputOf(hosts.On(2, "saquery -g")), mgid); }));
  for (const Finished& run : {sender.Wait(), receiver->Wait()})
    EXPECT_TRUE(Contains(run.out, "data transfers complete\ntest complete\nreturn status 0"));
}

TEST_P(CmUnderEitherManager, TheSynchronousServerAndClientRun) {
  EXPECT_EQ(CountOf(Run("rdma_server", "rdma_client -s " + address), ": end 0"), 2);
}

TEST_F(CmHosts, PerftestAndQperfConnectThroughIt) {
  for (const std::string words : {"ib_write_bw -R -F -n 100", "ib_send_lat -c UD -R -F -n 100"}) {
    const std::string output = Run(words, words + " " + address);
    EXPECT_TRUE(
        std::regex_search(output, std::regex("rdma_cm QPs\\s*: ON[^]*\n [0-9]+ +100 +[0-9]")))
        << output;
  }
  std::string words = "qperf";
  const std::unique_ptr<Process> server = hosts.Serve(1, words, "-lp");
  const std::string output =
      OutputOf(hosts.On(6, fmt::format("{} {} -cm1 -t 1 rc_lat rc_rdma_read_bw", words, address)));
  EXPECT_TRUE(std::regex_search(output, std::regex("latency += +[1-9][^]*bw += +[1-9]"))) << output;
}

TEST_F(CmHosts, LibfabricsPingpongChecksItsDataOnMsgAndOnRxm) {
  for (const char* endpoint : {"-p verbs -e msg", "-p verbs;ofi_rxm -e rdm"}) {
    const std::string words = fmt::format("fi_pingpong {} -c -I 20 -S 70000", endpoint);
    std::string servers = words;
    const std::unique_ptr<Process> server = hosts.Serve(1, servers, "-B");
    const std::string port = SplitWords(servers).back();
    EXPECT_TRUE(
        Contains(OutputOf(hosts.On(6, fmt::format("{} -P {} {}", words, port, address))), "=20"));
    EXPECT_EQ(server->Wait().status, 0);
  }
}

TEST_F(CmHosts, OurLibraryIsRpingsServerAndItsClient) {
  const std::unique_ptr<Process> server = Start("rping -s -v -S 3000");
  // The daemon is another user's, and this one is root or that user.
  const Port port = Must(Must(Fabric::Open(hosts.daemon().fabric())).OpenPort({}, "node00006"));
  const std::vector<std::string> texts{"one", std::string(2999, '2')};
  EXPECT_EQ(RpingPeer(port).RunClient({address, 7174}, texts), texts);
  EXPECT_TRUE(Contains(server->Wait().out, "server ping data: one\n"));

  const Listener listener = Must(Listener::Create(port.ca(), 1, {7174}));
  Process client(hosts.On(1, "rping -c -V -C 3 -S 3000 -a 127.77.0.7"));
  EXPECT_EQ(RpingPeer(port).RunServer(listener, 3).at(0), RpingPeer::FirstText());
  EXPECT_EQ(client.Wait().status, 0);
}

TEST_F(CmHosts, TheHostOfAKilledProgramDisconnectsForItAndKeepsNothing) {
  const std::unique_ptr<Process> server = Start("rping -s -v");
  Process client(hosts.On(6, "rping -c -a " + address));
  ASSERT_TRUE(WaitFor([&] { return Contains(server->OutputSoFar(), "rdma-ping-9"); }));
  client.Stop(SIGKILL);
  EXPECT_TRUE(WaitFor([&] { return Contains(server->ErrorsSoFar(), "DISCONNECT EVENT"); }));
  server->Stop(SIGKILL);
  EXPECT_TRUE(WaitFor([&] { return !Contains(Tree(), "Client"); })) << Tree();
}

TEST_F(CmHosts, ADaemonThatGoesIsAnAdapterThatIsRemoved) {
  const std::unique_ptr<Process> server = Start("rping -s");
  hosts.daemon().process().Stop(SIGKILL);
  EXPECT_TRUE(Contains(server->Wait().err, "device removal"));
}

TEST_F(CmHosts, WhatCannotWorkSaysWhy) {
  EXPECT_TRUE(Contains(RunToEnd(hosts.On(6, "rping -c -a " + address)).err, "REJECTED, error 8"));
  EXPECT_TRUE(Contains(RunToEnd(hosts.On(6, "rping -c -a 192.0.2.1")).err,
                       "no host of this fabric has the address 192.0.2.1"));
  EXPECT_TRUE(Contains(RunToEnd(hosts.On(6, "rstream")).err, "it has no rsockets"));
  hosts.daemon().Ctl("link down node00006 1");
  EXPECT_TRUE(
      Contains(RunToEnd(hosts.On(6, "rping -c -a " + address)).err, "port 1 is not Active"));
}

TEST(TwoPorts, AProgramLeavesByTheSecondIfTheFirstIsDownUnlessItIsToldNotTo) {
  VerbsHosts hosts("--fabric sim:" + VerbsHosts::Share("test/interop/fabric.net"));
  hosts.daemon().Ctl("link down store 1");
  const auto errors_of = [&](const std::string& options) {
    return RunToEnd(hosts.daemon().Ours("exec --from store " + options + " -- " +
                                        PeerPath("usr/bin/rping") + " -c -a 127.77.0.1"))
        .err;
  };
  EXPECT_TRUE(WaitFor([&] { return Contains(errors_of(""), "REJECTED, error 8"); }, 20s));
  EXPECT_TRUE(Contains(errors_of("-P 1"), "no path: port 1 is not Active"));
}

TEST_F(CmHosts, ADaemonsTraceHasEveryMessageForWireshark) {
  VerbsHosts traced("--fabric demo --trace cm.trace");
  Process server(traced.On(1, "udaddy"));
  EXPECT_TRUE(WaitFor([&] { return RunToEnd(traced.On(6, "udaddy -s " + address)).status == 0; }));
  Process rping(traced.On(1, "rping -s -C 1"));
  EXPECT_TRUE(
      WaitFor([&] { return RunToEnd(traced.On(6, "rping -c -C 1 -a " + address)).status == 0; }));
  rping.Wait();
  RunToEnd(traced.On(6, "rping -c -a " + address));
  traced.daemon().process().Stop(SIGTERM);
  const std::string report = RunToEnd({DataPath("tools/madrigal"), "replay",
                                       VerbsHosts::PathOf("cm.trace"), "--pcap", "cm.pcap"})
                                 .out;
  EXPECT_TRUE(Contains(report, "1 accepted, 0 timed out, with 1 peer"));
  EXPECT_TRUE(
      Contains(report, "A connection with 127.77.0.2 port 7174 could not be made: nobody listens"));
  const std::string shown = OutputOf({"HOME=" + TestFolder(), "tshark", "-r", "cm.pcap"});
  for (const char* message : {"ConnectRequest", "ConnectReply", "ReadyToUse", "DisconnectRequest",
                              "DisconnectReply", "ConnectReject", "ServiceIDResReq"})
    EXPECT_TRUE(Contains(shown, message));
  EXPECT_FALSE(Contains(shown, "Malformed"));
}

TEST_F(CmHosts, TheProgramsOfACurrentRdmaCoreRunToo) {
  const std::string rping = PeerPath("") + "/rdma-core-65/bin/rping";
  if (!std::filesystem::exists(rping)) GTEST_SKIP() << "needs micromamba";
  const std::unique_ptr<Process> server = Start("rping -s -C 2");
  EXPECT_TRUE(Contains(OutputOf(hosts.daemon().Ours("exec --from node00006 -- " + rping +
                                                    " -c -V -v -C 2 -a " + address)),
                       "rdma-ping-1"));
}

}  // namespace
}  // namespace madrigal::testing_support
