#include "madrigal/smi/subnet/monitor/port_history.h"

#include "madrigal/al/testing/status_matchers.h"

namespace madrigal::internal {
namespace {

constexpr Guid kWatchedHost{0x10};
constexpr Guid kWatchedSwitch{0x20};

// The switch comes first, so the nodes are not in the order of their GUIDs. Its one port is 'U'p
// with the host beyond it, 'D'own, up with a 'S'ilent host, or up with an 'O'ther host.
SubnetMap MapWithLink(char link) {
  const PortInfo active = PortInfo().Set(PortInfo::kState, PortState::kActive);
  SubnetMap map;
  map.nodes.push_back(
      {.type = NodeType::kSwitch, .guid = kWatchedSwitch, .ports = {{}, {.info = active}}});
  if (link == 'D') map.nodes[0].ports[1].info->Set(PortInfo::kState, PortState::kDown);
  if (link == 'D' || link == 'S') return map;
  map.nodes[0].ports[1].peer = {1, 1};
  map.nodes.push_back({.guid = link == 'U' ? kWatchedHost : Guid{0x30},
                       .description = "host",
                       .ports = {{}, {.lid = Lid{7}, .peer = {0, 1}, .info = active}}});
  return map;
}

// A sample of the host's LinkDownedCounter alone.
CounterSample SampleOfLinkDowns(uint8_t count, bool wide) {
  PortReading reading{.port = 1, .features = {.wide_errors = wide}};
  if (wide) {
    reading.wide = PortCountersExtended().Set(PortCountersExtended::kLinkDowns, count);
  } else {
    reading.narrow = PortCounters().Set(PortCounters::kLinkDowns, count);
  }
  return {{}, {.ports = {reading}}};
}

TEST(PortHistory, DescribesThePortsOfAMapInAnyOrder) {
  PortHistory history;
  history.NoteMap(MapWithLink('U'), Instant());
  const std::vector<PortRecord> records = history.Records();
  ASSERT_EQ(records.size(), 2U);
  EXPECT_EQ(records[0].key, (PortKey{kWatchedHost, 1}));
  EXPECT_EQ(records[0].lid, Lid{7});
  EXPECT_EQ(records[0].state, PortState::kActive);
  EXPECT_EQ(records[0].peer, (PortKey{kWatchedSwitch, 1}));
  EXPECT_EQ(records[1].state, PortState::kActive);
  EXPECT_EQ(records[1].peer_description, "host");
}

TEST(PortHistory, JudgesAnUnreachablePortByItsLastPeer) {
  const struct {
    std::string_view links;
    std::optional<PortState> state;
    uint64_t flaps;
  } kCases[] = {
      {"UU", PortState::kActive, 0}, {"UD", PortState::kDown, 1}, {"UDD", PortState::kDown, 1},
      {"UDUD", PortState::kDown, 2}, {"US", std::nullopt, 0},     {"USU", PortState::kActive, 0},
      {"USD", PortState::kDown, 1},  {"UO", PortState::kDown, 1},
  };
  for (const auto& [links, state, flaps] : kCases) {
    SCOPED_TRACE(links);
    PortHistory history;
    for (const char link : links) history.NoteMap(MapWithLink(link), Instant());
    const PortRecord host = history.Records().at(0);
    EXPECT_EQ(host.key.node, kWatchedHost);
    EXPECT_EQ(host.state, state);
    EXPECT_EQ(host.flaps(), flaps);
  }
}

TEST(PortHistory, KnowsAPortFromItsFirstLinkUntilThirtyDaysWithout) {
  PortHistory history;
  const SubnetMap down = MapWithLink('D');
  history.NoteMap(down, Instant());
  EXPECT_FALSE(history.Knows(down, {0, 1}));
  history.NoteMap(MapWithLink('U'), Instant());
  history.NoteMap(down, Instant() + std::chrono::days(30));
  EXPECT_TRUE(history.Knows(down, {0, 1}));
  history.NoteMap(down, Instant() + std::chrono::days(30) + 1s);
  EXPECT_TRUE(history.Records().empty());
}

TEST(PortHistory, AddsUpACounterAcrossClearingAndAChangeOfWidth) {
  const SubnetMap map = MapWithLink('U');
  PortHistory history;
  history.NoteMap(map, Instant());
  const auto index = static_cast<size_t>(
      std::ranges::find(kWatchedCounters, PortCountersExtended::kLinkDowns.bit, &Counter::bit) -
      kWatchedCounters.begin());
  const struct {
    uint8_t reading;
    bool wide;
    bool went_down;
    uint64_t total;
  } kSteps[] = {
      {5, false, false, 5}, {5, false, false, 5}, {7, false, true, 7},
      {1, false, true, 8},  {90, true, false, 8}, {91, true, true, 9},
  };
  for (const auto& [reading, wide, went_down, total] : kSteps) {
    EXPECT_EQ(history.NoteSample(map, SampleOfLinkDowns(reading, wide)), went_down);
    EXPECT_EQ(history.Records()[0].counters[index].value().total(), total);
  }
  EXPECT_EQ(history.Records()[0].flaps(), 4U);
  EXPECT_TRUE(history.Records()[0].counters_are_fresh);

  CounterSample failed = SampleOfLinkDowns(99, true);
  failed[1].ports[0].status = absl::DeadlineExceededError("no response");
  EXPECT_FALSE(history.NoteSample(map, failed));
  EXPECT_FALSE(history.Records()[0].counters_are_fresh);
}

}  // namespace
}  // namespace madrigal::internal
