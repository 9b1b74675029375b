// The alert rules and the dashboard, in Prometheus itself.

#include <csignal>
#include <regex>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/test/watch/scrape.h"

namespace madrigal::testing_support {
namespace {

using Json = nlohmann::json;

// With a second for each of the rules' minutes, unless MADRIGAL_REAL_MINUTES is set.
std::string Rules() {
  std::string text = ReadWholeFile(DataPath("tools/daemon/metrics/alerts.yml"));
  if (std::getenv("MADRIGAL_REAL_MINUTES") != nullptr) return text;
  return std::regex_replace(text, std::regex(R"((\d)m\b)"), "$1s");
}

class Prometheus {
 public:
  explicit Prometheus(const std::string& targets)
      : process_({PeerPath("usr/bin/prometheus"), "--config.file=" + Configure(targets),
                  "--storage.tsdb.path=" + NewFolder(), "--web.listen-address=127.0.0.1:0"}) {
    constexpr std::string_view kListening = R"(msg="Listening on" address=127.0.0.1:)";
    if (!WaitFor([&] { return Contains(process_.ErrorsSoFar(), "Server is ready"); }) ||
        !WaitFor([&] { return Contains(process_.ErrorsSoFar(), kListening); }))
      throw std::runtime_error(process_.ErrorsSoFar());
    port_ = PortAfter(process_.ErrorsSoFar(), kListening);
  }

  Json Query(const std::string& expression) const {
    std::string encoded;
    for (const char each : expression)
      encoded += fmt::format("%{:02x}", static_cast<uint8_t>(each));
    return Json::parse(Fetch(port_, "/api/v1/query?query=" + encoded))["data"]["result"];
  }

  // By instance, and with the pending ones.
  std::map<std::string, std::multiset<std::string>> Alerts() const {
    std::map<std::string, std::multiset<std::string>> alerts;
    const Json answer = Json::parse(Fetch(port_, "/api/v1/alerts"));
    for (const Json& alert : answer["data"]["alerts"]) {
      alerts[alert["labels"]["instance"]].insert(
          fmt::format("{} {}: {}", alert["state"].get<std::string>(),
                      alert["labels"]["alertname"].get<std::string>(),
                      alert["annotations"]["summary"].get<std::string>()));
    }
    return alerts;
  }

 private:
  static std::string Configure(const std::string& targets) {
    return WriteTestFile("prometheus.yml",
                         fmt::format(R"(global: {{scrape_interval: 1s, evaluation_interval: 500ms}}
rule_files: [{}]
scrape_configs: [{{job_name: fabric, static_configs: [{}]}}]
)",
                                     WriteTestFile("alerts.yml", Rules()), targets));
  }

  const Process process_;
  int port_ = 0;
};

// A daemon for each fault, with either set of series.
class Alerts : public testing::Test {
 protected:
  using Expected = std::map<std::string, std::multiset<std::string>>;

  std::string StartDaemons() {
    std::string targets;
    for (const std::string series : {"full", "compact"}) {
      const std::string config = WriteTestFile(series, "[metrics]\nseries = '" + series + "'\n");
      for (const char* fault :
           {"sound", "manager", "killed", "blind", "flaky", "congested", "held"}) {
        const std::string name = fmt::format("{}-{}", fault, series);
        DaemonProcess& daemon =
            daemons
                .try_emplace(name,
                             "--fabric demo --metrics 0 --counter-interval 0.5 --config " + config)
                .first->second;
        targets += fmt::format(R"({{targets: ["127.0.0.1:{}"], labels: {{instance: {}}}}},)",
                               MetricsPortOf(daemon), name);
      }
    }
    return targets;
  }

  void Plant(const std::string& fault, const std::string& step, const std::string& alert) {
    for (const std::string& name : {fault + "-full", fault + "-compact"}) {
      if (step.empty()) daemons.at(name).process().Stop(SIGKILL);
      if (!step.empty()) daemons.at(name).Ctl(step);
      if (!alert.empty())
        expected[name].insert("firing " + absl::StrReplaceAll(alert, {{"NAME", name}}));
    }
  }

  void ExpectTheseAlertsAndNoOther() const {
    Expected seen;
    WaitFor([&] { return (seen = prometheus.Alerts()) == expected; },
            std::chrono::minutes(std::getenv("MADRIGAL_REAL_MINUTES") != nullptr ? 12 : 1));
    EXPECT_EQ(seen, expected);
  }

  void ExpectDataFromTheDashboard(const char* instance) const {
    const Json dashboard =
        Json::parse(ReadWholeFile(DataPath("tools/daemon/metrics/dashboard.json")));
    ASSERT_GT(dashboard["panels"].size(), 10U);
    for (const Json& panel : dashboard["panels"]) {
      for (const Json& target : panel["targets"]) {
        const Json result = prometheus.Query(absl::StrReplaceAll(
            target["expr"].get<std::string>(),
            {{"$instance", instance}, {"$__rate_interval", "1m"}, {"$__range", "12h"}}));
        EXPECT_FALSE(result.empty()) << instance << ": " << target["expr"];
      }
    }
  }

  std::map<std::string, DaemonProcess> daemons;
  const Prometheus prometheus{StartDaemons()};
  Expected expected;
};

TEST_F(Alerts, EachFaultFiresItsOwnAndNoOtherAndTheDashboardHasData) {
  ASSERT_TRUE(WaitFor(
      [&] { return prometheus.Query("madrigal_monitor_blind == 0").size() == daemons.size(); }));
  const std::string blind =
      "MadrigalMonitorBlind: madrigald on NAME cannot see its fabric; its log says why";
  Plant("manager", "manager stop", "InfinibandManagerLost: No subnet manager answers as master");
  Plant("killed", "",
        "MadrigalDaemonDown: madrigald on NAME does not answer, so nothing watches its fabric");
  Plant("blind", "link down node00000 1", blind);
  Plant("flaky", "link loss spine0001 3 2",
        "InfinibandLinkErrors: leaf0002 port 4, to spine0001 port 3, damages data");
  Plant("congested", "link load spine0000 2 90 30",
        "InfinibandLinkCongested: spine0000 port 2, to leaf0001 port 3, waits to send for over a "
        "tenth of the time");
  Plant("held", "link down spine0001 2",
        "InfinibandLinkDown: leaf0001 port 4 is down; it led to spine0001 port 2");
  Plant("held", "link width spine0001 4 1x",
        "InfinibandLinkDegraded: leaf0003 port 4, to spine0001 port 4, runs at only 1xEDR");
  ExpectTheseAlertsAndNoOther();
  for (const char* instance : {"sound-full", "sound-compact", "held-compact"})
    ExpectDataFromTheDashboard(instance);

  Plant("held", "link down node00000 1", blind);
  ExpectTheseAlertsAndNoOther();
}

}  // namespace
}  // namespace madrigal::testing_support
