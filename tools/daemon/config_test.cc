#include "madrigal/tools/daemon/config.h"

#include <regex>

#include "madrigal/al/testing/status_matchers.h"

namespace madrigal::daemon {
namespace {

absl::StatusOr<Config> Load(std::string_view text) {
  return LoadConfig(WriteTestFile("config.toml", text));
}

TEST(Config, TheSampleHoldsTheDefaults) {
  const Config sample = Must(LoadConfig("tools/daemon/madrigald.toml"));
  EXPECT_EQ(sample.policy.limits, Limits());
  EXPECT_EQ(sample.answers_ping, Config().answers_ping);
  EXPECT_TRUE(sample.registrations.empty());
  EXPECT_EQ(sample.metrics, MetricsSelection());
}

TEST(Config, TheSamplesExamplesWorkOnceUncommented) {
  std::ostringstream sample;
  sample << std::ifstream("tools/daemon/madrigald.toml").rdbuf();
  const Config config = Must(
      Load(std::regex_replace(sample.str(), std::regex(R"(\n# (\[\[|(?!group)\w+ = ))"), "\n$1")));
  ASSERT_EQ(config.registrations.size(), 3U);
  EXPECT_EQ(ToString(config.registrations[0]), "join ff12:0:ffff::1");
  EXPECT_EQ(std::get<GroupOptions>(config.registrations[0].subject).mask | 0x10002, 0x130C7U)
      << "enough to make the group";
  EXPECT_EQ(ToString(config.registrations[1]), "service 0x1000000000000042");
  EXPECT_EQ(std::get<ServiceRecord>(config.registrations[1].subject).Get(ServiceRecord::kLease),
            60U);
  EXPECT_EQ(ToString(config.registrations[2]), "subscription to all traps");
}

TEST(Config, AFileAsPeopleSaveItReadsTheSame) {
  const Config config =
      Must(Load("\xEF\xBB\xBF$ cat madrigald.toml\r\ngroup = \"root\"\r\n[[service]]\r\nid = "
                "\"0xffffffffffffffff\"\r\nca = \"mlx5_1\"\r\nport = 2\r\n"));
  EXPECT_EQ(config.policy.group, 0U);
  EXPECT_EQ(ToString(config.registrations.at(0)), "service 0xffffffffffffffff on mlx5_1 port 2");
}

TEST(Config, AMistakeIsNamedWithItsLine) {
  for (const auto& [text, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"ping = true\npong = true", ":2: 'pong' is not a key here; there are group, join"},
           {"ping = 'yes'", ":1: 'ping' must be true or false"},
           {"version = 2", "newer"},
           {"group = 'no-such-group'", "does not have"},
           {"[limits]\nclients = 0", ":2: 'clients' must be a number from 1"},
           {"[limits]\nclients = 2.5", "'clients' must be a number"},
           {"[join]\nmgid = 'ff12::1'", "[[join]]"},
           {"\n[[join]]\nq_key = 1", ":2: 'mgid' is missing"},
           {"[[join]]\nmgid = 'fe80::1'", "multicast GID"},
           {"[[join]]\nmgid = 'ff12::1'\nsl = 16", ":3: 'sl' must be a number from 0 to 15"},
           {"[[subscription]]\ntrap = 'ALL'",
            "'trap' must be a number from 0 to 65535, or \"all\""},
           {"[metrics]\nseries = 'small'", R"(:2: 'series' must be "full" or "compact")"},
           {"[metrics]\ncounters = ['XmitWait']",
            "'XmitWait', which is no counter; there are transmit_bytes"},
           {"[metrics]\ninclude = 'leaf*'", "'include' must be a list of texts"},
           {"[metrics]\nexclude = ['a', 1]", "'exclude' must be a list of texts"},
           {"\n\nping = ", ":3: "},
           {std::string(2000, 'a'), "1024 bytes"}}) {
    EXPECT_ERROR(Load(text), kInvalidArgument, complaint);
  }
}

}  // namespace
}  // namespace madrigal::daemon
