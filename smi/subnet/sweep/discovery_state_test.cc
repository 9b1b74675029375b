#include "madrigal/smi/subnet/sweep/discovery_state.h"

#include "madrigal/al/testing/status_matchers.h"

namespace madrigal::internal {
namespace {

// Starts at port 0 of a switch with four ports, whose GUID is above those that the tests add.
class DiscoveryFromASwitch : public testing::Test {
 protected:
  static NodeInfo InfoOf(NodeType type, uint64_t guid, PortNumber port, PortNumber count = 4) {
    return NodeInfo()
        .Set(NodeInfo::kNodeType, type)
        .Set(NodeInfo::kNodeGuid, Guid{guid})
        .Set(NodeInfo::kPortGuid, Guid{guid + port})
        .Set(NodeInfo::kLocalPort, port)
        .Set(NodeInfo::kPortCount, count);
  }
  static DiscoveryState Begin() {
    DiscoveryState begun;
    Must(begun.NoteNode({}, InfoOf(NodeType::kSwitch, 0x90, 0), {1}));
    return begun;
  }

  DiscoveryState::Sighting Probe(PortRef from, const NodeInfo& answer) {
    return Must(state.NoteNode(from, answer, {1}));
  }

  DiscoveryState state = Begin();
};

TEST_F(DiscoveryFromASwitch, TellsWhatIsNewInEachAnswer) {
  const struct {
    PortRef from;
    NodeInfo answer;
    DiscoveryState::Sighting seen;
  } kProbes[] = {
      {{0, 1}, InfoOf(NodeType::kCa, 0x10, 1), {{1, 1}, true, true}},
      {{0, 2}, InfoOf(NodeType::kCa, 0x10, 2), {{1, 2}, false, true}},
      {{0, 2}, InfoOf(NodeType::kCa, 0x10, 2), {{1, 2}, false, false}},
      {{0, 3}, InfoOf(NodeType::kSwitch, 0x20, 1), {{2, 1}, true, true}},
      {{2, 2}, InfoOf(NodeType::kSwitch, 0x90, 4), {{0, 4}, false, false}},
  };
  for (const auto& [from, answer, expected] : kProbes) {
    const DiscoveryState::Sighting seen = Probe(from, answer);
    EXPECT_EQ(seen.port, expected.port);
    EXPECT_EQ(seen.is_new_node, expected.is_new_node);
    EXPECT_EQ(seen.is_new_end_port, expected.is_new_end_port);
    EXPECT_EQ(state.map().port(seen.port).peer, from);
  }
  EXPECT_EQ(state.map().port({1, 2}).guid, Guid{0x12});
  EXPECT_EQ(state.node(2).path, (std::vector<PortNumber>{1, 3}));
  EXPECT_TRUE(state.TakeSuspects().empty());
}

TEST_F(DiscoveryFromASwitch, AnAnswerThatDoesNotFitBecomesAGap) {
  using Kind = SubnetGap::Kind;
  const struct {
    std::string_view name;
    NodeInfo answer;
    Kind gap;
  } kCases[] = {
      {"a port that has a cable", InfoOf(NodeType::kCa, 0x10, 1), Kind::kDuplicateGuid},
      {"another type", InfoOf(NodeType::kSwitch, 0x10, 2), Kind::kDuplicateGuid},
      {"another port count", InfoOf(NodeType::kCa, 0x10, 2, 2), Kind::kDuplicateGuid},
      {"the probing port", InfoOf(NodeType::kSwitch, 0x90, 2), Kind::kDuplicateGuid},
      {"port 0", InfoOf(NodeType::kSwitch, 0x20, 0), Kind::kUnknownNeighbor},
      {"a port beyond the count", InfoOf(NodeType::kCa, 0x20, 5), Kind::kUnknownNeighbor},
      {"too many ports", InfoOf(NodeType::kCa, 0x20, 1, 255), Kind::kUnknownNeighbor},
  };
  for (const auto& each : kCases) {
    SCOPED_TRACE(each.name);
    state = Begin();
    Probe({0, 1}, InfoOf(NodeType::kCa, 0x10, 1));
    EXPECT_FALSE(Probe({0, 2}, each.answer).port);
    const SubnetMap map = std::exchange(state, {}).Finish();
    EXPECT_EQ(map.nodes.size(), 2U);
    ASSERT_EQ(map.gaps.size(), 1U);
    EXPECT_EQ(map.gaps[0].kind, each.gap);
    EXPECT_EQ(map.gaps[0].port, (PortRef{1, 2}));
  }
  EXPECT_ERROR(state.NoteNode({}, InfoOf(NodeType::kCa, 0x10, 0), {}), kDataLoss, "the first node");
}

TEST_F(DiscoveryFromASwitch, ASwitchWithACableInADownPortIsSuspectOnceAndLosesTheCable) {
  Probe({0, 1}, InfoOf(NodeType::kSwitch, 0x20, 1));
  Probe({0, 2}, InfoOf(NodeType::kSwitch, 0x20, 3));
  state.NotePortInfo({1, 3}, PortInfo().Set(PortInfo::kState, PortState::kDown));
  EXPECT_EQ(state.TakeSuspects(), std::vector<NodeIndex>{1});
  state.NoteCableEndsAtTwin({1, 3});
  EXPECT_TRUE(state.TakeSuspects().empty());
  EXPECT_FALSE(state.map().port({0, 2}).peer);
  EXPECT_EQ(state.twins().at({0, 2}).far_port, 3);
}

TEST_F(DiscoveryFromASwitch, ASwitchsOwnProbeOverrulesWhatItsNeighborFound) {
  Probe({0, 1}, InfoOf(NodeType::kSwitch, 0x20, 1));
  Probe({0, 2}, InfoOf(NodeType::kSwitch, 0x20, 3));
  Probe({1, 3}, InfoOf(NodeType::kCa, 0x10, 1));
  EXPECT_EQ(state.map().port({1, 3}).peer, (PortRef{2, 1}));
  EXPECT_EQ(state.twins().at({0, 2}).far_guid, Guid{0x20});
}

TEST_F(DiscoveryFromASwitch, FinishSortsTheNodesSharesRatesAndListsEachGapOnce) {
  Probe({0, 3}, InfoOf(NodeType::kCa, 0x10, 1));
  state.NotePortInfo({1, 1}, PortInfo()
                                 .Set(PortInfo::kState, PortState::kActive)
                                 .Set(PortInfo::kLid, Lid{5})
                                 .Set(PortInfo::kLinkWidthActive, 2)
                                 .Set(PortInfo::kLinkSpeedActive, 4));
  state.NoteMellanoxInfo(
      {1, 1}, MlnxExtPortInfo().Set(MlnxExtPortInfo::kLinkSpeedActive, MlnxExtPortInfo::kFdr10));
  for (int round = 0; round < 2; ++round) state.NoteMissing({0, 3}, "PortInfo");
  state.NoteUnknownNeighbor({0, 3}, "does not answer");
  const SubnetMap map = std::move(state).Finish();
  EXPECT_EQ(map.origin, (PortRef{1, 0}));
  EXPECT_EQ(map.port({0, 1}).lid, Lid{5});
  EXPECT_EQ(map.port({0, 1}).peer, (PortRef{1, 3}));
  EXPECT_EQ(map.port({1, 3}).rate, (LinkRate{LinkWidth::k4x, LinkSpeed::kFdr10}));
  EXPECT_EQ(map.gaps,
            (std::vector<SubnetGap>{
                {SubnetGap::Kind::kUnknownNeighbor, {1, 3}, "does not answer through this cable"},
                {SubnetGap::Kind::kMissingAttribute, {1, 3}, "PortInfo"}}));
}

}  // namespace
}  // namespace madrigal::internal
