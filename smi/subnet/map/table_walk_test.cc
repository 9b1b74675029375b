#include "madrigal/smi/subnet/map/table_walk.h"

#include <map>

#include <gtest/gtest.h>

namespace madrigal::internal {
namespace {

// Adapter 0 and adapter 1 hang on switch 3, and adapter 2 on switch 4. Adapter 2 has the LID.
struct TwoSwitchRoutes {
  static bool IsSwitch(NodeIndex node) { return node >= 3; }
  static bool IsDestination(PortRef at) { return at.node == 2; }
  std::optional<PortNumber> OutputPort(NodeIndex node) const { return entries.at(node - 3); }

  static PortRef PeerOf(PortRef out) {
    const std::map<PortRef, PortRef> cables{
        {{0, 1}, {3, 1}}, {{1, 1}, {3, 2}}, {{3, 3}, {4, 1}}, {{2, 1}, {4, 2}}};
    for (const auto& [one, other] : cables) {
      if (out == one || out == other) return out == one ? other : one;
    }
    return {};
  }

  std::array<std::optional<PortNumber>, 2> entries;
};

TEST(WalkTables, SaysWhereAndWhyARouteEnds) {
  const struct {
    std::string_view name;
    PortRef from;
    TwoSwitchRoutes routes;
    WalkEnd end;
    WalkPosition last;
  } kCases[] = {
      {"from an adapter", {0, 1}, {{3, 2}}, WalkEnd::kArrived, {{2, 1}, 3}},
      {"from a switch", {3, 0}, {{3, 2}}, WalkEnd::kArrived, {{2, 1}, 2}},
      {"to itself", {2, 1}, {}, WalkEnd::kArrived, {{2, 1}, 0}},
      {"no route", {0, 1}, {{3, LinearForwardingTable::kNoRoute}}, WalkEnd::kNoRoute, {{4, 1}, 2}},
      {"to another adapter", {0, 1}, {{2, 2}}, WalkEnd::kWrongAdapter, {{1, 1}, 2}},
      {"back to the sender", {0, 1}, {{1, 2}}, WalkEnd::kWrongAdapter, {{0, 1}, 2}},
      {"no cable", {0, 1}, {{3, 9}}, WalkEnd::kStopped, {{4, 1}, 2}},
      {"unknown entry", {0, 1}, {{3, std::nullopt}}, WalkEnd::kStopped, {{4, 1}, 2}},
      {"loop", {0, 1}, {{3, 1}}, WalkEnd::kTooManyHops, {{3, 3}, kForwardingHopsMax + 1}},
  };
  for (const auto& each : kCases) {
    SCOPED_TRACE(each.name);
    WalkPosition position{each.from};
    EXPECT_EQ(WalkTables(each.routes, position, TwoSwitchRoutes::PeerOf), each.end);
    EXPECT_EQ(position.at, each.last.at);
    EXPECT_EQ(position.hops, each.last.hops);
  }
}

TEST(WalkTables, OffersEachOutputPortOnceAndInOrder) {
  std::vector<PortRef> outputs;
  WalkPosition position{{0, 1}};
  WalkTables(TwoSwitchRoutes{{3, 2}}, position, [&](PortRef out) {
    outputs.push_back(out);
    return TwoSwitchRoutes::PeerOf(out);
  });
  EXPECT_EQ(outputs, (std::vector<PortRef>{{0, 1}, {3, 3}, {4, 2}}));
}

}  // namespace
}  // namespace madrigal::internal
