// madrigald --metrics, and its page as promtool reads it.

#include <httplib.h>

#include <csignal>

#include <fmt/format.h>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/watch/scrape.h"

namespace madrigal::testing_support {
namespace {

size_t CountSeries(const std::string& page) { return CountOf(page, "\nmadrigal_"); }

class Metrics : public testing::Test {
 protected:
  bool Shows(const std::string& line) const {
    return WaitFor([&] { return Fetch(port).find("\n" + line) != std::string::npos; });
  }

  DaemonProcess daemon{"--fabric demo --metrics 0 --counter-interval 0.05 --trace daemon.trace"};
  const int port = MetricsPortOf(daemon);
  const std::string leaf_port = R"({guid="0x0002c90200400001",port="2")";
};

TEST_F(Metrics, PromtoolAcceptsThePageAndTheRules) {
  daemon.Ctl("counter leaf0001 2 receive_errors 18446744073709551615");
  ASSERT_TRUE(Shows("madrigal_port_saturated" + leaf_port + R"(,counter="receive_errors"} 1)"));
  const std::string page = WriteTestFile("page", Fetch(port));
  const Finished lint =
      RunToEnd({"/bin/sh", "-c", PeerPath("usr/bin/promtool") + " check metrics <" + page});
  EXPECT_EQ(lint.status, 0) << lint.err;
  const std::string rules = DataPath("tools/daemon/metrics/alerts.yml");
  EXPECT_TRUE(Contains(OutputOf({"TMPDIR=" + TestFolder(), PeerPath("usr/bin/promtool"), "test",
                                 "rules", DataPath("tools/daemon/metrics/alerts_test.yml")}),
                       "SUCCESS"));
  const std::string text = ReadWholeFile(rules);
  for (size_t at = text.find("madrigal_"); at != std::string::npos;
       at = text.find("madrigal_", at + 1)) {
    const std::string name =
        text.substr(at, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", at) - at);
    EXPECT_TRUE(Contains(ReadWholeFile(page), "# TYPE " + name + " "));
  }
}

TEST_F(Metrics, BlindTheyKeepWhatWasBadAndDropWhatWasGood) {
  ASSERT_TRUE(Shows("madrigal_monitor_blind 0"));
  daemon.Ctl("link down leaf0001 2");
  daemon.Ctl("link width spine0001 3 1x");
  const std::string degraded =
      R"(madrigal_cable_degraded{guid="0x0002c90200400002",port="4",rate="1xEDR"} 1)";
  ASSERT_TRUE(Shows("madrigal_cable_down" + leaf_port + "} 1") && Shows(degraded));
  daemon.Ctl("link down node00000 1");
  ASSERT_TRUE(Shows("madrigal_monitor_link_up 0"));
  const std::string page = Fetch(port);
  EXPECT_TRUE(Contains(page, "\nmadrigal_monitor_blind 1"));
  EXPECT_TRUE(Contains(page, "madrigal_port_up" + leaf_port + "} 0"));
  EXPECT_TRUE(Contains(page, degraded));
  EXPECT_EQ(CountOf(page, "\nmadrigal_cable_down"), 1U);
  EXPECT_EQ(CountOf(page, "\nmadrigal_cable_degraded"), 1U);
  EXPECT_EQ(CountOf(page, "\nmadrigal_port_up"), 4U) << "both ends of that cable and of its own";
  EXPECT_EQ(CountOf(page, "\nmadrigal_managers"), 0U);
  EXPECT_TRUE(daemon.AwaitLog("monitor_blind the monitor is blind: the local port is down"));
}

TEST_F(Metrics, NameTheMasterManagerAndTheFirmware) {
  EXPECT_TRUE(
      Shows(R"(madrigal_node_firmware_info{guid="0x0002c90200400001",description="leaf0001",)"));
  ASSERT_TRUE(Shows(R"(madrigal_master_manager_info{guid="0x0002c90300100000",port="1",)"));
  daemon.Ctl("manager move node00003");
  EXPECT_TRUE(Shows(
      R"(madrigal_master_manager_info{guid="0x0002c90300100006",port="1",description="node00003)"));
  EXPECT_TRUE(Shows("madrigal_master_manager_changes_total 1"));
  daemon.Ctl("manager stop");
  EXPECT_TRUE(Shows(R"(madrigal_managers{state="master"} 0)"));
}

TEST(ChosenMetrics, FollowTheConfigurationAsItIsReloaded) {
  const std::string config = WriteTestFile("metrics.toml", "");
  DaemonProcess daemon("--fabric sim:fat-tree:8:3 --metrics 0 --config " + config);
  const int port = MetricsPortOf(daemon);
  ASSERT_TRUE(WaitFor([&] { return Contains(Fetch(port), "\nmadrigal_node_firmware_info"); }));
  const std::string full = Fetch(port);
  size_t reloads = 0;
  const auto page_with = [&](const std::string& lines) {
    WriteTestFile("metrics.toml", "[metrics]\n" + lines);
    daemon.process().Signal(SIGHUP);
    EXPECT_TRUE(daemon.AwaitLog("reloaded", ++reloads));
    return Fetch(port);
  };
  EXPECT_LE(5 * CountSeries(page_with("series = 'compact'")), CountSeries(full));
  for (const auto& [lines, port_count] : {std::pair("", 768U),
                                          {"ports = 'switch'", 640},
                                          {"ports = 'inter-switch'", 512},
                                          {"include = ['LEAF000[01]']", 32},
                                          {"include = ['node00001']", 2},
                                          {"include = ['nobody']", 0},
                                          {"include = ['leaf0000']\nexclude = ['node*']", 8}})
    EXPECT_EQ(CountOf(page_with(lines), "\nmadrigal_port_info"), port_count) << lines;
  EXPECT_TRUE(daemon.AwaitLog("chooses no port"));
  const std::string page = page_with("counters = ['receive_bytes']");
  EXPECT_EQ(CountOf(page, "\nmadrigal_port_receive_bytes_total"), 768U);
  EXPECT_FALSE(Contains(page, "madrigal_port_symbol_errors_total"));
}

TEST(LargeMetrics, ComeWholeWithOrWithoutGzipWhileOtherScrapersStall) {
  DaemonProcess daemon("--fabric sim:fat-tree:8:3 --metrics 0");
  const int port = MetricsPortOf(daemon);
  ASSERT_TRUE(WaitFor([&] { return Contains(Fetch(port), "\nmadrigal_node_firmware_info"); }));
  const size_t series_count = CountSeries(Fetch(port));
  std::array<internal::Descriptor, 20> stalled;
  std::ranges::generate(stalled, [&] { return SendGet(port, "/metrics"); });
  for (const char* encoding : {"identity", "gzip"}) {
    const httplib::Result page =
        httplib::Client("127.0.0.1", port).Get("/metrics", {{"Accept-Encoding", encoding}});
    ASSERT_TRUE(page);
    EXPECT_EQ(page->get_header_value("Content-Encoding") == "gzip", encoding[0] == 'g');
    EXPECT_EQ(CountSeries(page->body), series_count);
  }
  std::string late;
  ReadResponse(stalled[0], [&](std::string_view piece) { late += piece; });
  EXPECT_EQ(CountSeries(late), series_count);
  EXPECT_EQ(daemon.process().Stop(SIGTERM).status, 0);
}

TEST_F(Metrics, BytesAreFourAWordAtAnyWidthAndATrapBringsTheNewRate) {
  ASSERT_TRUE(WaitFor(
      [&] { return CountOf(OutputOf(daemon.Ours("saquery IIR")), "InformInfoRecord dump") == 1; }));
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
  // Its subscription to traps is the only Set.
  EXPECT_GE(CountOf(sent, "0x03\t0x02"), 1U);
  EXPECT_EQ(CountOf(sent, "\t0x02"), CountOf(sent, "0x03\t0x02"));
}

TEST(NamedMetrics, HaveTheNameMapsNames) {
  DaemonProcess daemon("--fabric demo --metrics 0 --node-name-map " +
                       WriteTestFile("names", "0x0002c90200400001 \"rack-b\"\n"));
  const int port = MetricsPortOf(daemon);
  EXPECT_TRUE(WaitFor([&] { return Contains(Fetch(port), "peer_description=\"rack-b\""); }));
}

TEST_F(Metrics, GoOnWhenTheAdapterComesBack) {
  ASSERT_TRUE(Shows("madrigal_nodes 14"));
  daemon.Ctl("adapter remove node00000");
  ASSERT_TRUE(daemon.AwaitLog("the monitor is blind"));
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
  std::string ranges;
  ReadResponse(SendGet(port, "/metrics", "Range: bytes=0-,0-,0-\r\n"),
               [&](std::string_view piece) { ranges += piece; });
  EXPECT_EQ(CountOf(ranges, "# TYPE madrigal_nodes"), 1U);
}

}  // namespace
}  // namespace madrigal::testing_support
