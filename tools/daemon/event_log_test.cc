#include "madrigal/tools/daemon/event_log.h"

#include "madrigal/al/testing/status_matchers.h"

namespace madrigal::daemon {
namespace {

TEST(EventLog, AStormGetsSixtyLinesAMinuteAndOneThatSaysSo) {
  std::vector<std::string> lines;
  EventLog log([&](const std::string& line) { lines.push_back(line); });
  for (int count = 0; count < 1000; ++count) log.Add("storm", Instant() + count * 10ms);
  log.Add("later", Instant() + 1min);
  ASSERT_EQ(lines.size(), 62U);
  EXPECT_TRUE(Contains(lines[60], "left out"));
  EXPECT_EQ(lines[61], "later");
}

}  // namespace
}  // namespace madrigal::daemon
