#include "madrigal/ca/monitor/event_history.h"

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/monitor/named_ports.h"

namespace madrigal::internal {
namespace {

TEST(EventHistory, DropsTheOldestAndSaysFromWhenItIsWhole) {
  EventHistory history(/*started=*/0);
  for (size_t count = 1; count <= EventHistory::kEventsMax + 5; ++count) {
    const Instant time = Instant() + std::chrono::nanoseconds(count);
    history.Add({.time = {time, time}}, /*epoch=*/1000);
  }
  const remote::QueryEvents::Answer page = history.Page({});
  EXPECT_EQ(page.whole_since, 1005);
  EXPECT_EQ(page.events.front().number, 6U);
  EXPECT_EQ(page.events.size(), remote::QueryEvents::kPageMax);
  EXPECT_EQ(history.Page({.since = 11'000}).events.size(), 6U);
}

TEST(EventText, ANameIsNeitherAControlNorAPlaceholder) {
  const remote::FabricEvent event{
      .sentence = "$0 to $1",
      .subjects = {{.port = 7, .needs_number = true, .name = "\x1b[2J$1"}, {.name = "b\n"}}};
  EXPECT_EQ(Published(event, {}).text, R"(\x1b[2J$1 port 7 to b\x0a)");
}

}  // namespace
}  // namespace madrigal::internal
