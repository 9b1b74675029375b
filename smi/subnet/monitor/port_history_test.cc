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

void NoteLink(PortHistory& history, char link, Instant now = {}) {
  const SubnetMap map = MapWithLink(link);
  history.NoteMap(MapLabels(map), now);
}

TEST(PortHistory, DescribesThePortsOfAMapInAnyOrder) {
  PortHistory history;
  NoteLink(history, 'U');
  const PortList ports = history.List();
  ASSERT_EQ(ports.size(), 2U);
  EXPECT_EQ(ports[0].key(), (PortKey{kWatchedHost, 1}));
  EXPECT_EQ(ports[0].lid, Lid{7});
  EXPECT_EQ(ports[0].state, PortState::kActive);
  EXPECT_EQ(ports[0].peer.key(), (PortKey{kWatchedSwitch, 1}));
  EXPECT_FALSE(ports[0].is_near_end);
  EXPECT_EQ(ports[1].state, PortState::kActive);
  EXPECT_EQ(ports[1].peer.node->description, "host");
  EXPECT_TRUE(ports[1].is_near_end);
}

TEST(PortHistory, JudgesAnUnreachablePortByItsLastPeer) {
  const struct {
    std::string_view links;
    std::optional<PortState> state;
    uint64_t flaps;
    bool was_up;
  } kCases[] = {
      {"UU", PortState::kActive, 0, true}, {"UD", PortState::kDown, 1, false},
      {"UDD", PortState::kDown, 1, false}, {"UDUD", PortState::kDown, 2, false},
      {"US", std::nullopt, 0, true},       {"USU", PortState::kActive, 0, true},
      {"USD", PortState::kDown, 1, false}, {"UO", PortState::kDown, 1, false},
      {"UDS", std::nullopt, 1, true},
  };
  for (const auto& [links, state, flaps, was_up] : kCases) {
    SCOPED_TRACE(links);
    PortHistory history;
    for (const char link : links) NoteLink(history, link);
    const PortStatus host = history.List().at(0);
    EXPECT_EQ(host.key().node, kWatchedHost);
    EXPECT_EQ(host.state, state);
    EXPECT_EQ(host.flaps, flaps);
    EXPECT_EQ(host.was_up, was_up);
  }
}

TEST(PortHistory, KnowsAPortFromItsFirstLinkUntilThirtyDaysWithout) {
  PortHistory history;
  const SubnetMap down = MapWithLink('D');
  NoteLink(history, 'D');
  EXPECT_FALSE(history.Knows(down, {0, 1}));
  NoteLink(history, 'U');
  NoteLink(history, 'D', Instant() + std::chrono::days(30));
  EXPECT_TRUE(history.Knows(down, {0, 1}));
  NoteLink(history, 'D', Instant() + std::chrono::days(30) + 1s);
  EXPECT_TRUE(history.List().empty());
}

TEST(PortHistory, AddsUpACounterAcrossClearingAndAChangeOfWidth) {
  const SubnetMap map = MapWithLink('U');
  PortHistory history;
  NoteLink(history, 'U');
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
    EXPECT_EQ(history.List()[0].totals[PlaceOf(PortCountersExtended::kLinkDowns)], total);
  }
  EXPECT_EQ(history.List()[0].flaps, 4U);
  EXPECT_TRUE(history.List()[0].has_counter.any());

  CounterSample failed = SampleOfLinkDowns(99, true);
  failed[1].ports[0].status = absl::DeadlineExceededError("no response");
  EXPECT_FALSE(history.NoteSample(map, failed));
  EXPECT_TRUE(history.List()[0].has_counter.none());
}

// A letter is a map, and a digit a reading of LinkDownedCounter.
TEST(PortHistory, CountsEachDownOnceWhetherItIsSeenOrCountedOrBoth) {
  const std::pair<std::string_view, uint64_t> kCases[] = {
      {"U0DU1", 1}, {"U011DU1", 1}, {"U0DU01", 2}, {"U03U3D", 4}, {"U0DU0DU0", 2}};
  for (const auto& [steps, flaps] : kCases) {
    PortHistory history;
    for (const char step : steps) {
      if (step > '9') NoteLink(history, step);
      if (step <= '9')
        history.NoteSample(MapWithLink('U'),
                           SampleOfLinkDowns(static_cast<uint8_t>(step - '0'), false));
    }
    EXPECT_EQ(history.List()[0].flaps, flaps) << steps;
  }
}

}  // namespace
}  // namespace madrigal::internal
