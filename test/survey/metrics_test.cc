// madrigald --metrics, read by promtool and by Prometheus itself.

#include <httplib.h>

#include <csignal>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {
namespace {

// The number after `before`, which must be there.
int PortAfter(const std::string& text, std::string_view before) {
  return std::stoi(text.substr(text.find(before) + before.size()));
}

std::string Fetch(int port, const std::string& path, const httplib::Headers& headers = {}) {
  const httplib::Result result = httplib::Client("127.0.0.1", port).Get(path, headers);
  return result ? result->body : "";
}

class Metrics : public testing::Test {
 protected:
  bool Shows(const std::string& line) const {
    return WaitFor([&] { return Fetch(port, "/metrics").find("\n" + line) != std::string::npos; });
  }

  DaemonProcess daemon{"--fabric demo --metrics 0 --counter-interval 0.05 --trace daemon.trace"};
  const int port = PortAfter(daemon.process().ErrorsSoFar(), "http://127.0.0.1:");
  const std::string leaf_port = R"({guid="0x0002c90200400001",port="2")";
};

TEST_F(Metrics, PromtoolAcceptsThePageAndTheRules) {
  daemon.Ctl("counter leaf0001 2 receive_errors 18446744073709551615");
  ASSERT_TRUE(Shows("madrigal_port_saturated" + leaf_port + R"(,counter="receive_errors"} 1)"));
  const std::string page = WriteTestFile("page", Fetch(port, "/metrics"));
  const Finished lint =
      RunToEnd({"/bin/sh", "-c", PeerPath("usr/bin/promtool") + " check metrics <" + page});
  EXPECT_EQ(lint.status, 0) << lint.err;
  const std::string rules = DataPath("tools/daemon/metrics/alerts.yml");
  EXPECT_TRUE(Contains(OutputOf({PeerPath("usr/bin/promtool"), "check", "rules", rules}),
                       "SUCCESS: 7 rules"));
  const std::string text = ReadWholeFile(rules);
  for (size_t at = text.find("madrigal_"); at != std::string::npos;
       at = text.find("madrigal_", at + 1)) {
    const std::string name =
        text.substr(at, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", at) - at);
    EXPECT_TRUE(Contains(ReadWholeFile(page), "# TYPE " + name + " "));
  }
}

TEST_F(Metrics, PrometheusScrapesThemAndAnAlertNamesBothEndsOfADeadCable) {
  ASSERT_TRUE(Shows("madrigal_nodes 14"));
  daemon.Ctl("link down leaf0001 2");
  const std::string config =
      WriteTestFile("prometheus.yml",
                    fmt::format(R"(global: {{scrape_interval: 200ms, evaluation_interval: 200ms}}
rule_files: [{}]
scrape_configs: [{{job_name: fabric, static_configs: [{{targets: ["127.0.0.1:{}"]}}]}}]
)",
                                DataPath("tools/daemon/metrics/alerts.yml"), port));
  const Process prometheus({PeerPath("usr/bin/prometheus"), "--config.file=" + config,
                            "--storage.tsdb.path=" + NewFolder(),
                            "--web.listen-address=127.0.0.1:0"});
  constexpr std::string_view kListening = R"(msg="Listening on" address=127.0.0.1:)";
  ASSERT_TRUE(WaitFor([&] { return CountOf(prometheus.ErrorsSoFar(), kListening) > 0; }))
      << prometheus.ErrorsSoFar();
  const int api = PortAfter(prometheus.ErrorsSoFar(), kListening);
  EXPECT_TRUE(WaitFor([&] {
    return CountOf(Fetch(api, "/api/v1/alerts"),
                   "leaf0001 port 2 is down; it led to node00003 mlx5_0 port 1") == 1;
  }));
  const auto answer =
      nlohmann::json::parse(Fetch(api, "/api/v1/query?query=sum(madrigal_port_up)"));
  EXPECT_EQ(answer["data"]["result"][0]["value"][1], "30");
}

TEST_F(Metrics, BytesAreFourAWordAtAnyWidthAndATrapBringsTheNewRate) {
  ASSERT_TRUE(WaitFor(
      [&] { return CountOf(OutputOf(daemon.Ours("saquery IIR")), "InformInfoRecord dump") == 3; }));
  daemon.Ctl("link width leaf0001 2 1x");
  daemon.Ctl("counter leaf0001 2 transmit_data 1000000000000");
  EXPECT_TRUE(Shows("madrigal_port_degraded" + leaf_port + "} 1"));
  EXPECT_TRUE(Shows("madrigal_port_rate_bytes_per_second" + leaf_port + "} 3125000000"));
  EXPECT_TRUE(Shows("madrigal_port_transmit_bytes_total" + leaf_port + "} 40000"));
  daemon.Ctl("link down leaf0001 2");
  EXPECT_TRUE(Shows("madrigal_port_up" + leaf_port + "} 0"));
  // No counter shows that a link has come up, so only a trap can tell.
  daemon.Ctl("link up leaf0001 2");
  EXPECT_TRUE(Shows("madrigal_port_up" + leaf_port + "} 1"));
  EXPECT_TRUE(Shows("madrigal_port_flaps_total" + leaf_port + "} 2"));
}

TEST_F(Metrics, ByTsharksReadingTheDaemonSetsNoSmpAndNoCounter) {
  ASSERT_TRUE(Shows("madrigal_port_counters_read" + leaf_port + "} 1"));
  EXPECT_EQ(daemon.process().Stop(SIGTERM).status, 0);
  OutputOf({DataPath("tools/madrigal"), "replay", "daemon.trace", "--pcap", "daemon.pcap"});
  const std::string sent =
      OutputOf({"HOME=" + TestFolder(), "tshark", "-r", "daemon.pcap", "-Tfields", "-e",
                "infiniband.mad.mgmtclass", "-e", "infiniband.mad.method"});
  EXPECT_GT(CountOf(sent, "0x81\t0x01"), 70U);
  EXPECT_GT(CountOf(sent, "0x04\t0x01"), 32U);
  // Its subscriptions to traps are the only Sets.
  EXPECT_GE(CountOf(sent, "0x03\t0x02"), 3U);
  EXPECT_EQ(CountOf(sent, "\t0x02"), CountOf(sent, "0x03\t0x02"));
}

TEST(NamedMetrics, HaveTheNameMapsNames) {
  DaemonProcess daemon("--fabric demo --metrics 0 --node-name-map " +
                       WriteTestFile("names", "0x0002c90200400001 \"rack-b\"\n"));
  const int port = PortAfter(daemon.process().ErrorsSoFar(), "http://127.0.0.1:");
  EXPECT_TRUE(
      WaitFor([&] { return Contains(Fetch(port, "/metrics"), "peer_description=\"rack-b\""); }));
}

TEST_F(Metrics, GoOnWhenTheAdapterComesBack) {
  ASSERT_TRUE(Shows("madrigal_nodes 14"));
  daemon.Ctl("adapter remove node00000");
  ASSERT_TRUE(daemon.AwaitLog("metrics: cannot sweep"));
  daemon.Ctl("adapter add node00000");
  daemon.Ctl("counter leaf0001 2 symbol_errors 7");
  EXPECT_TRUE(Shows("madrigal_port_symbol_errors_total" + leaf_port + "} 7"));
}

TEST_F(Metrics, ABadOrTakenPortIsAnErrorAndOnlyOnePageIsServedWhole) {
  const auto start = [](const std::string& place) {
    return RunToEnd({DataPath("tools/madrigald"), "--fabric=demo", "--socket", NewFolder() + "/s",
                     "--metrics", place})
        .err;
  };
  EXPECT_TRUE(Contains(start(std::to_string(port)), "Address already in use"));
  EXPECT_TRUE(Contains(start("::1:99"), "needs [ADDRESS:]PORT"));
  EXPECT_EQ(Fetch(port, "/"), "The metrics are at /metrics.\n");
  EXPECT_EQ(
      CountOf(Fetch(port, "/metrics", {{"Range", "bytes=0-,0-,0-"}}), "# TYPE madrigal_nodes"), 1U);
}

}  // namespace
}  // namespace madrigal::testing_support
